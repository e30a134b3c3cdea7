// The modes other than UCI. Each prints its results on standard output, and its remarks on standard error.
#pragma once

#include "options/settings.h"

extern const Notifier STDERR_NOTICES;

// The lines of a report's section, on standard output.
extern const Notifier INDENTED_LINES;

bool run_review(Settings *settings, Error *error);
bool run_analyse(Settings *settings, Error *error);
bool run_eval(Settings *settings, Error *error);
bool run_bench(Settings *settings, Error *error);
bool run_benchmark(Settings *settings, Error *error);
bool run_backendbench(Settings *settings, Error *error);
bool run_describenet(Settings *settings, Error *error);
bool run_doctor(Settings *settings, Error *error);
bool run_gpucheck(Settings *settings, Error *error);
bool run_leela2onnx(Settings *settings, Error *error);
bool run_onnx2leela(Settings *settings, Error *error);
bool run_sysbench(Settings *settings, Error *error);
bool run_tune(Settings *settings, Error *error);

// These take words, not flags.
bool run_gpu_race(char **arguments, int count, Notifier notices, Error *error);
bool run_nets(char **arguments, int count, Notifier notices, Error *error);

void print_version(void);

// Per second.
typedef struct SearchRates {
    double nodes, evaluations;
} SearchRates;

// Runs `benchmark`, and prints nothing.
bool measure_search(Settings *settings, Notifier notices, SearchRates *rates, Error *error);

// A report's section on the vendors' libraries and the devices.
void report_libraries(const Settings *settings);

// For an isolated task that tries one backend of many: loads the settings' net, and starts the backend of
// that name on its defaults. A GPU plays what an earlier race has chosen, unless it `may_race`.
// net_source_free() follows even a failure.
Backend *open_for_survey(const char *name, const Settings *settings, bool may_race, NetSource *source,
                         Error *error);

// For an isolated task that reports on a GPU: settles the backend, and tells `waiting` if that takes a race.
void finish_race(Backend *backend, Notifier waiting);

// Prints the option table as Markdown, for docs/options.md.
bool run_options(Settings *settings, Error *error);

// For --help: of the flags in `scopes`, prints those that affect `mode`, which is an AffectedMode. With
// `shows_hidden` the names of the others follow.
void print_flags(unsigned scopes, unsigned mode, bool shows_hidden);

// Where bench's defaults differ from benchmark's.
void set_bench_defaults(Settings *settings);
