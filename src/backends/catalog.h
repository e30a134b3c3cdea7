// The backends of this build.
#pragma once

#include "backends/backend.h"

#define AUTO_BACKEND "auto"

// NULL after the last.
const BackendOps *backend_at(int index);

// AUTO_BACKEND, each backend's name, and then the names of lc0's that `cpu` stands in for; NULL after the
// last. Some hosts refuse to send a name that is not among these.
const char *backend_name_at(int index);

// For a name that `cpu` stands in for, it is that backend. The error lists the backends, or says how to build
// the one that was left out.
const BackendOps *backend_named(Text name, Error *error);

// The backends that `auto` tries before the CPU, in that order. The build may lack some. NULL after the last.
extern const char *const AUTO_GPU_BACKENDS[];

// The first of those that has a real GPU, or NULL. It loads drivers.
const BackendOps *first_gpu_backend(void);

// A line for each kind that this build lacks.
void backends_report_missing(Notifier lines);
