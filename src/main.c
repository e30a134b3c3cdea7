// Picks the mode, reads its flags, and runs it. Only here does the process end.
#include <stdio.h>
#include <string.h>

#include "backends/gpu/race/wire.h"
#include "cli/isolate.h"
#include "cli/modes.h"
#include "options/flags.h"
#include "selfplay/selfplay.h"
#include "uci/uci.h"

typedef struct Mode {
    const char *name;
    // A mode has `run` if its flags are read for it, or `run_with_arguments` if it reads them itself.
    bool (*run)(Settings *settings, Error *error);
    bool (*run_with_arguments)(char **, int, Notifier, Error *);
    const char *help; // NULL leaves the mode out of --help.
    unsigned scopes;  // OptionScope bits: the sets of flags that it accepts.
    unsigned bit;     // Its AffectedMode, by which --help picks from the engine's flags.
    MoveSource move_source;
} Mode;

static const Mode MODES[] = {
    {"uci", uci_run, .help = "Plays over UCI. This is the default.", .scopes = FOR_ENGINE, .bit = IN_UCI},
    {"policyhead", uci_run, .help = "Plays over UCI: the net's first choice, with no search.",
     .move_source = PLAY_POLICY_HEAD, .scopes = FOR_ENGINE, .bit = IN_POLICYHEAD},
    {"valuehead", uci_run, .help = "Plays over UCI: the move to the position that the net likes best.",
     .move_source = PLAY_VALUE_HEAD, .scopes = FOR_ENGINE, .bit = IN_VALUEHEAD},
    {"nets", .run_with_arguments = run_nets,
     .help = "nets list shows well-known nets, and nets get [NAME | URL] downloads one."},
    {"selfplay", .run_with_arguments = selfplay_run,
     .help = "Plays games against itself, for training or as a match.", .scopes = FOR_ENGINE | FOR_SELFPLAY,
     .bit = IN_SELFPLAY},
    {"review", run_review,
     .help = "review GAMES.pgn grades each move, and writes annotated PGN and a web page.",
     .scopes = FOR_ENGINE | FOR_REVIEW, .bit = IN_REVIEW},
    {"analyse", run_analyse,
     .help = "Reads positions from standard input, searches each, and prints JSON lines.",
     .scopes = FOR_ENGINE | FOR_ANALYSE, .bit = IN_ANALYSE},
    {"eval", run_eval,
     .help = "Reads positions from standard input, and prints the net's output as JSON lines.",
     .scopes = FOR_ENGINE | FOR_EVAL, .bit = IN_EVAL},
    {"bench", run_bench, .help = "Searches a fixed amount on one thread, and prints nodes and speed.",
     .scopes = FOR_ENGINE | FOR_BENCHMARK, .bit = IN_BENCH},
    {"benchmark", run_benchmark, .help = "Searches each of some positions for a time.",
     .scopes = FOR_ENGINE | FOR_BENCHMARK, .bit = IN_BENCH},
    {"backendbench", run_backendbench, .help = "Times the backend at each batch size, as CSV.",
     .scopes = FOR_ENGINE | FOR_BACKENDBENCH, .bit = IN_BACKENDBENCH},
    {"sysbench", run_sysbench, .help = "Times each part and each backend, and recommends flags.",
     .scopes = FOR_ENGINE, .bit = IN_SYSBENCH},
    {"tune", run_tune, .help = "Looks for the fastest way to run the net on a GPU, and stores it.",
     .scopes = FOR_ENGINE | FOR_TUNE, .bit = IN_BACKEND_TOOLS},
    {"doctor", run_doctor, .help = "Prints what a bug report needs, and tests each backend.",
     .scopes = FOR_ENGINE, .bit = IN_BACKEND_TOOLS},
    {"gpucheck", run_gpucheck, .help = "Checks and times every fast path of the GPU, and prints a report.",
     .scopes = FOR_ENGINE | FOR_TUNE, .bit = IN_BACKEND_TOOLS},
    {"describenet", run_describenet, .help = "Prints a net's architecture.", .scopes = FOR_ENGINE,
     .bit = IN_BACKEND_TOOLS},
    {"leela2onnx", run_leela2onnx, .help = "Converts a net to an ONNX model.", .scopes = FOR_LEELA2ONNX},
    {"onnx2leela", run_onnx2leela, .help = "Wraps an ONNX model in a weight file.", .scopes = FOR_ONNX2LEELA},
    {"options", run_options, .help = "Prints every option as Markdown.", .scopes = FOR_ENGINE},
    {RACE_MODE, .run_with_arguments = run_gpu_race},
    {ISOLATED_MODE, .run_with_arguments = run_isolated_task},
    {"analyze", run_analyse, .scopes = FOR_ENGINE | FOR_ANALYSE, .bit = IN_ANALYSE},
    {"classic", .run = uci_run, .scopes = FOR_ENGINE, .bit = IN_UCI},
    {"dag-preview", .run = uci_run, .scopes = FOR_ENGINE, .bit = IN_UCI},
};

static const Mode *mode_named(const char *name) {
    for (int i = 0; i < COUNT_OF(MODES); i++)
        if (strcmp(name, MODES[i].name) == 0)
            return &MODES[i];
    return NULL;
}

// For hosts that pass no arguments, a copy called "lc0-policyhead" starts in that mode, as lc0's does.
static const Mode *mode_of_program(const char *path) {
    for (int i = 0; i < COUNT_OF(MODES); i++)
        if (MODES[i].move_source != PLAY_SEARCH && strstr(path_name(path), MODES[i].name))
            return &MODES[i];
    return &MODES[0];
}

static bool has_argument(char **arguments, int count, const char *wanted) {
    for (int i = 0; i < count; i++)
        if (strcmp(arguments[i], wanted) == 0)
            return true;
    return false;
}

static void print_help(const Mode *mode, bool shows_hidden) {
    puts("Usage: leeward [mode] [flags]\n\nModes:");
    for (int i = 0; i < COUNT_OF(MODES); i++)
        if (MODES[i].help)
            printf("  %-13s %s\n", MODES[i].name, MODES[i].help);
    if (!mode->scopes)
        return;
    printf("\nFlags of %s:\n  -h, --help\n      --version\n", mode->name);
    print_flags(mode->scopes, mode->bit, shows_hidden);
}

// The command line names the config file and also overrides it, so it is read before and after.
static bool configure(const Mode *mode, Settings *settings, char **arguments, int count, Error *error) {
    const unsigned scopes = mode->scopes;
    char config[PATH_SIZE];
    settings_init(settings);
    if (!flags_parse(settings, arguments, count, scopes, (Notifier){0}, error))
        return false;
    const bool is_named = strcmp(settings->config_file, DEFAULT_CONFIG) != 0;
    const bool has_config =
        (mode->run == uci_run || mode->run == run_doctor || is_named) && config_find(settings, config);
    settings_init(settings);
    settings->move_source = mode->move_source;
    if (mode->run == run_bench)
        set_bench_defaults(settings);
    if (has_config)
        notify(STDERR_NOTICES, "reading options from %s", config);
    return (!has_config || config_read(settings, config, STDERR_NOTICES, error)) &&
           flags_parse(settings, arguments, count, scopes, STDERR_NOTICES, error);
}

// Takes the argument that is no flag and no flag's value out of the list. *file stays NULL if there is none.
static bool take_file_name(char **arguments, int *count, const char **file, Error *error) {
    for (int i = 0; i < *count;) {
        char flag[PATH_SIZE + 64];
        if (strncmp(arguments[i], "--", 2) == 0) {
            i++;
        } else if (arguments[i][0] == '-' && arguments[i][1]) {
            if (!flag_lengthen(arguments, *count, &i, flag, sizeof flag, error))
                return false;
        } else if (*file) {
            return FAIL(error, "'%.200s' and '%.200s' would be two files; a flag's value follows an =", *file,
                        arguments[i]);
        } else {
            *file = arguments[i];
            memmove(arguments + i, arguments + i + 1, (size_t)(--*count - i) * sizeof *arguments);
        }
    }
    return true;
}

// For review and analyse.
static bool configure_study(const Mode *mode, Settings *settings, char **arguments, int count, Error *error) {
    const char *file = NULL;
    if (!take_file_name(arguments, &count, &file, error) ||
        !configure(mode, settings, arguments, count, error))
        return false;
    if (file && mode->run == run_analyse)
        return FAIL(error, "'%.200s' is no flag; give positions on standard input, or games with --pgn=FILE",
                    file);
    if (file && settings->study.pgn[0])
        return FAIL(error, "name the games' file either by itself or with --pgn");
    return !file || text_copy(text_of(file), settings->study.pgn, PATH_SIZE) ||
           FAIL(error, "the file's name is too long");
}

static bool run(const Mode *mode, char **arguments, int count, Error *error) {
    static Settings settings;
    if (has_argument(arguments, count, "--help") || has_argument(arguments, count, "-h")) {
        print_help(mode, has_argument(arguments, count, "--show-hidden"));
        return true;
    }
    if (has_argument(arguments, count, "--version")) {
        print_version();
        return true;
    }
    if (!mode->run)
        return mode->run_with_arguments(arguments, count, STDERR_NOTICES, error);
    if (mode->scopes & (FOR_REVIEW | FOR_ANALYSE))
        return configure_study(mode, &settings, arguments, count, error) && mode->run(&settings, error);
    return configure(mode, &settings, arguments, count, error) && mode->run(&settings, error);
}

int main(int argc, char **argv) {
    system_start();
    const Mode *named = argc > 1 ? mode_named(argv[1]) : NULL;
    const int first = MIN(named ? 2 : 1, argc);
    Error error;
    const char *program = argc ? argv[0] : "";
    if (run(named ? named : mode_of_program(program), argv + first, argc - first, &error))
        return 0;
    fflush(stdout);
    if (error.code == ERROR_UNKNOWN_FLAG)
        notify(STDERR_NOTICES, "%s\nFor help, run: leeward --help", error.message);
    else
        notify(STDERR_NOTICES, "error: %s", error.message);
    return 1;
}
