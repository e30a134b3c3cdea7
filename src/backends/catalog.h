// The backends of this build.
#pragma once

#include "backends/backend.h"

#define AUTO_BACKEND "auto"

// The backends by number, and NULL after the last. Among the ONNX ones, the faster come first.
const BackendOps *backend_at(int index);

// AUTO_BACKEND, each backend's name, and then the names of lc0's that `cpu` stands in for; NULL after the
// last. Some hosts refuse to send a name that is not among these.
const char *backend_name_at(int index);

// The backend of that name, or `cpu` for a name that it stands in for. The error lists the backends, or says
// how to build the one that was left out.
const BackendOps *backend_named(Text name, Error *error);

// The names of our own GPU backends, in the order in which `auto` tries them, and NULL after the last. The
// build may lack some.
extern const char *const AUTO_GPU_BACKENDS[];

// The first of AUTO_GPU_BACKENDS that has a real GPU, or NULL. It loads drivers.
const BackendOps *first_gpu_backend(void);

// Sends a line for each family of backends that this build lacks.
void backends_report_missing(Notifier lines);
