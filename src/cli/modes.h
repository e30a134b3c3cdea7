// The modes other than UCI. Each prints its results on standard output, and its remarks on standard error.
#pragma once

#include "engine/settings.h"

extern const Notifier STDERR_NOTICES;

bool run_eval(Settings *settings, Error *error);
bool run_bench(Settings *settings, Error *error);
bool run_benchmark(Settings *settings, Error *error);
bool run_backendbench(Settings *settings, Error *error);
bool run_describenet(Settings *settings, Error *error);

// Prints the option table as Markdown, for docs/options.md.
bool run_options(Settings *settings, Error *error);

// The flags of those scopes, for --help.
void print_flags(unsigned scopes);

// Where bench's defaults differ from benchmark's.
void set_bench_defaults(Settings *settings);
