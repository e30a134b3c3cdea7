#include "selfplay/players.h"

#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "options/flags.h"

// These give the search of lc0's self-play, on which the training server relies.
const char *const SELFPLAY_DEFAULTS[] = {
    "--minibatch-size=32",      "--cpuct=1.2",
    "--cpuct-factor=0",         "--fpu-value=0",
    "--policy-softmax-temp=1",  "--temperature=1",
    "--noise-epsilon=0.25",     "--smart-pruning-factor=0",
    "--max-collision-visits=1", "--out-of-order-eval=false",
    "--sticky-endgames=false",  "--two-fold-draws=false",
    "--history-fill=no",        "--finish-endgames=false",
    "--best-move-min-share=1",  NULL,
};

enum { ANY = -1, SCOPES = FOR_ENGINE | FOR_SELFPLAY };

typedef struct Flag {
    int player, color;
    char text[PATH_SIZE + 64]; // As a long flag, without the scope.
} Flag;

// Reads the flag at *index, and moves past it.
static bool next_flag(char **arguments, int count, int *index, Flag *flag, Error *error) {
    static const char *const PREFIXES[] = {"player1.", "player2.", "white.", "black."};
    *flag = (Flag){.player = ANY, .color = ANY};
    Text text = text_of(arguments[*index]);
    if (!text_strip_prefix(&text, "--"))
        return flag_lengthen(arguments, count, index, flag->text, sizeof flag->text, error);
    ++*index;
    const bool is_negated = text_strip_prefix(&text, "no-"); // It may come before the scope, or after.
    for (int i = 0; i < 2 * COUNT_OF(PREFIXES); i++) {
        int *part = i % 4 < 2 ? &flag->player : &flag->color;
        if (*part == ANY && text_strip_prefix(&text, PREFIXES[i % 4]))
            *part = i % 2;
    }
    text_append(flag->text, sizeof flag->text, "--%s%s", is_negated ? "no-" : "", text.start);
    return true;
}

// Whether a flag is part of the run's identity, which decides whose checkpoints it may resume. Where a run
// keeps things and how fast it goes may change from one start to the next. So may the net's file name, since
// its hash is counted instead.
static bool bears_on_games(const char *flag) {
    static const char *const NEUTRAL[] = {"weights",        "backend",        "backend-opts",
                                          "games",          "parallelism",    "workers",
                                          "threads",        "logfile",        "pgn",
                                          "training-dir",   "checkpoint-dir", "tournament-results-file",
                                          "client-version", "nncache"};
    Text rest = text_of(flag + 2);
    const Text name = text_next_part(&rest, '=');
    for (int i = 0; i < COUNT_OF(NEUTRAL); i++)
        if (text_is(name, NEUTRAL[i]))
            return false;
    return true;
}

static bool apply_scope(Settings *settings, int player, int color, char **arguments, int count,
                        Notifier notices, Error *error) {
    for (int index = 0; index < count;) {
        Flag flag;
        if (!next_flag(arguments, count, &index, &flag, error) ||
            (flag.player == player && flag.color == color &&
             !flags_parse(settings, &(char *){flag.text}, 1, SCOPES, notices, error)))
            return false;
    }
    return true;
}

// A sum, so that the order of the flags does not count.
static uint64_t identity_of_flags(char **arguments, int count) {
    uint64_t identity = 0;
    Flag flag;
    Error checked_already;
    for (int index = 0; index < count && next_flag(arguments, count, &index, &flag, &checked_already);)
        if (bears_on_games(flag.text))
            identity +=
                hash_bytes((uint64_t)(3 * flag.player + flag.color + 4), flag.text, strlen(flag.text));
    return identity;
}

bool players_configure(Players *players, char **arguments, int count, Notifier notices, Error *error) {
    Settings *common = &players->common;
    settings_init(common);
    for (const char *const *flag = SELFPLAY_DEFAULTS; *flag; flag++)
        flags_parse(common, &(char *){(char *)*flag}, 1, SCOPES, notices, error);
    if (!apply_scope(common, ANY, ANY, arguments, count, notices, error))
        return false;
    const SelfplaySettings *run = &common->selfplay;
    if (run->is_interactive)
        return FAIL(error,
                    "there is no interactive self-play; give the options as flags, without --interactive");
    if (run->policy_mode_size && run->value_mode_size)
        return FAIL(error, "--policy-mode-size and --value-mode-size exclude each other");
    common->move_source = PLAY_SEARCH;
    if (run->policy_mode_size)
        common->move_source = PLAY_POLICY_HEAD;
    else if (run->value_mode_size)
        common->move_source = PLAY_VALUE_HEAD;
    for (int i = 0; i < 4; i++) {
        Settings *own = &players->configs[i / 2][i % 2].settings;
        *own = *common;
        if (!apply_scope(own, i / 2, ANY, arguments, count, notices, error) ||
            !apply_scope(own, ANY, i % 2, arguments, count, notices, error) ||
            !apply_scope(own, i / 2, i % 2, arguments, count, notices, error))
            return false;
        if (own->move_source == PLAY_SEARCH && own->selfplay.visits < 0 && own->selfplay.playouts < 0 &&
            own->selfplay.movetime < 0)
            return FAIL(error, "give each player a limit for a move: --visits, --playouts or --movetime");
    }
    players->identity = identity_of_flags(arguments, count);
    return true;
}

// Most hits are on positions of the previous move's search, so a cache for more than a few searches of each
// game would be wasted.
static size_t cache_entries(const Settings *settings) {
    const SelfplaySettings *run = &settings->selfplay;
    int64_t visits = MAX(run->visits, run->playouts);
    if (visits < 0) // Only --movetime limits the search, so this is a guess.
        visits = 2000;
    return (size_t)MIN(CLAMP(8 * visits * run->parallelism, 1 << 14, 1 << 20), run->cache_entries);
}

bool players_open(Players *players, Notifier notices, Error *error) {
    players->tables = tablebase_open(players->common.syzygy_paths, notices);
    for (int i = 0; i < 4; i++) {
        PlayerConfig *config = &players->configs[i / 2][i % 2];
        config->evaluator = players->evaluator_count;
        for (int earlier = 0; earlier < i; earlier++)
            if (backend_choices_are_equal(&players->configs[earlier / 2][earlier % 2].settings.backend,
                                          &config->settings.backend))
                config->evaluator = players->configs[earlier / 2][earlier % 2].evaluator;
        Evaluator *evaluator = &players->evaluators[config->evaluator];
        if (config->evaluator == players->evaluator_count) {
            players->evaluator_count++;
            evaluator->backend = backend_open(&config->settings.backend, notices, error);
            if (!evaluator->backend ||
                !eval_cache_reserve(&evaluator->cache, cache_entries(&config->settings), error))
                return false;
            backend_settle(evaluator->backend, notices);
        }
        players->identity = hash_mix(players->identity + evaluator->backend->net_hash);
    }
    return true;
}

void players_close(Players *players) {
    tablebase_close(players->tables);
    for (int i = 0; i < players->evaluator_count; i++) {
        backend_close(players->evaluators[i].backend);
        eval_cache_release(&players->evaluators[i].cache);
    }
}
