// The modes other than UCI. Each prints its results on standard output, and its remarks on standard error.
#pragma once

#include "engine/settings.h"

extern const Notifier STDERR_NOTICES;

bool run_eval(Settings *settings, Error *error);
bool run_bench(Settings *settings, Error *error);
bool run_benchmark(Settings *settings, Error *error);
bool run_backendbench(Settings *settings, Error *error);
bool run_describenet(Settings *settings, Error *error);
bool run_doctor(Settings *settings, Error *error);
bool run_sysbench(Settings *settings, Error *error);
bool run_tune(Settings *settings, Error *error);

// It takes words, not flags.
bool run_nets(char **arguments, int count, Notifier notices, Error *error);

void print_version(void);

// Runs `benchmark` in silence, and gives its nodes per second.
bool measure_search(Settings *settings, double *rate, Error *error);

// For an isolated task that tries one backend of many: loads the settings' net, and starts the backend of
// that name on its defaults. net_source_free() follows even a failure.
Backend *open_for_survey(const char *name, const Settings *settings, NetSource *source, Error *error);

// Prints the option table as Markdown, for docs/options.md.
bool run_options(Settings *settings, Error *error);

// The flags of those scopes, for --help.
void print_flags(unsigned scopes);

// Where bench's defaults differ from benchmark's.
void set_bench_defaults(Settings *settings);
