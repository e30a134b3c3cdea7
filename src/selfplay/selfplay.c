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
    const int tables = (int)CLAMP(tournament->dealer.total, 1, batched ? batched : run->parallelism);
    int count = 1;
    for (int i = 0; i < players->evaluator_count; i++)
        count = MAX(count, backend_thread_count(players->evaluators[i].backend, run->workers));
    count = MIN(count, tables);

    Runner *runners = calloc((size_t)count, sizeof *runners);
    bool ok = runners || FAIL(error, "out of memory");
    for (int i = 0; ok && i < count; i++)
        ok = runner_init(&runners[i], tournament, i, (tables + i) / count, error);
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
    if (!dealer_claim(&tournament->dealer, *named ? named : usual, tournament->players.identity, error))
        return false;
    const Match *match = &tournament->dealer.match;
    if (match->is_resumed)
        output_line("info string the match goes on after %" PRId64 " of its %" PRId64
                    " games; to start again, delete %s",
                    match->finished_count, match->size, match->ledger.path);
    if (tournament->dealer.claimed_count)
        output_line("info string resumed %d games", tournament->dealer.claimed_count);
    return true;
}

static bool hold(Tournament *tournament, Notifier notices, Error *error) {
    Players *players = &tournament->players;
    const SelfplaySettings *run = &players->common.selfplay;
    char cache[PATH_SIZE];
    const char *home = run->training_folder[0] ? run->training_folder : cache_folder(cache) ? cache : ".";
    const bool ok =
        results_open(&tournament->results, players, &tournament->dealer.match, home, notices, error) &&
        players_open(players, notices, error) && resume(tournament, home, error);
    if (ok && players->evaluators[0].backend->ops->gpu_memory)
        output_line("GPU: %s", players->evaluators[0].backend->details); // The client may pass it on.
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
    const bool ok = dealer_open(&tournament.dealer, &tournament.players.common, notices, error) &&
                    hold(&tournament, notices, error);
    dealer_close(&tournament.dealer);
    return ok;
}
