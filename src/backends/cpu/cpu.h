// The cpu backend: our own kernels, on the search's threads.
#pragma once

#include "backends/backend.h"
#include "backends/cpu/kernels.h"

extern const BackendOps cpu_backend;

// The cpu backend's functions, for a backend such as blas that only replaces some of the kernels.
bool cpu_open_with(Backend *backend, const BackendConfig *config, const Kernels *kernels, const char *name,
                   Error *error);
void cpu_close(Backend *backend);
bool cpu_open_lane(Lane *lane, Error *error);
void cpu_close_lane(Lane *lane);
BatchStatus cpu_wait(Lane *lane, Error *error);
