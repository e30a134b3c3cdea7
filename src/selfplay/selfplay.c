#include "selfplay/selfplay.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/output.h"
#include "os/cache.h"
#include "selfplay/runner.h"
#include "version.h"

static void introduce(const SelfplaySettings *run) {
    const char *version = run->client_version;
    if (*version)
        output_line("id name Lc0 %s", version);
    else
        output_line("id name Leeward " LEEWARD_VERSION " (Lc0-compatible)");
    output_line("id author The Leeward authors");
}

static bool play(Tournament *tournament, Error *error) {
    const Players *players = &tournament->players;
    const SelfplaySettings *run = &players->common.selfplay;
    const int batched = MIN(MAX(run->policy_mode_size, run->value_mode_size), MAX_OPEN_GAMES);
    const int slots = (int)CLAMP(tournament->scheduler.total, 1, batched ? batched : run->parallelism);
    int count = 1;
    for (int i = 0; i < players->evaluator_count; i++)
        count = MAX(count, backend_thread_count(players->evaluators[i].backend, run->workers));
    count = MIN(count, slots);

    Runner *runners = calloc((size_t)count, sizeof *runners);
    bool ok = runners || FAIL(error, "out of memory");
    for (int i = 0; ok && i < count; i++)
        ok = runner_init(&runners[i], tournament, i, (slots + i) / count, error);
    if (ok)
        thread_run_each(runner_run, runners, sizeof *runners, count);
    for (int i = 0; runners && i < count; i++) {
        ok = ok && (!runners[i].failed || FAIL(error, "%s", runners[i].error.message));
        runner_free(&runners[i]);
    }
    free(runners);
    return ok && results_conclude(&tournament->results, error);
}

static bool resume(Tournament *tournament, const char *home, Error *error) {
    const char *named = tournament->players.common.selfplay.checkpoint_folder;
    char usual[PATH_SIZE];
    if (!*named && !path_join(usual, home, "checkpoints"))
        return FAIL(error, "the training folder has too long a name");
    if (!scheduler_claim(&tournament->scheduler, *named ? named : usual, tournament->players.identity, error))
        return false;
    const Match *match = &tournament->scheduler.match;
    if (match->is_resumed)
        output_line("info string the match goes on after %" PRId64 " of its %" PRId64
                    " games; to start again, delete %s",
                    match->finished_count, match->size, match->ledger.path);
    if (tournament->scheduler.claimed_count)
        output_line("info string resumed %d games", tournament->scheduler.claimed_count);
    return true;
}

static bool run_tournament(Tournament *tournament, Notifier notices, Error *error) {
    Players *players = &tournament->players;
    const SelfplaySettings *run = &players->common.selfplay;
    char cache[PATH_SIZE];
    const char *home = run->training_folder;
    if (!*home)
        home = cache_folder(cache) ? cache : ".";
    const bool ok =
        results_open(&tournament->results, players, &tournament->scheduler.match, home, notices, error) &&
        players_open(players, notices, error) && resume(tournament, home, error);
    if (ok && players->evaluators[0].backend->ops->gpu_memory)
        // lczero-client may send this to its server.
        output_line("GPU: %s", players->evaluators[0].backend->details);
    const bool is_done = ok && play(tournament, error);
    players_close(players);
    results_close(&tournament->results);
    return is_done;
}

bool selfplay_run(char **arguments, int count, Notifier notices, Error *error) {
    static Tournament tournament;
    if (!players_configure(&tournament.players, arguments, count, notices, error))
        return false;
    introduce(&tournament.players.common.selfplay);
    const bool ok = scheduler_open(&tournament.scheduler, &tournament.players.common, notices, error) &&
                    run_tournament(&tournament, notices, error);
    scheduler_close(&tournament.scheduler);
    return ok;
}
