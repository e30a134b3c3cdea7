#include <string.h>

#include "backends/gpu/gpu.h"
#include "cli/modes.h"

static bool tune(const BackendChoice *choice, double seconds, Error *error) {
    Backend *backend = backend_open(choice, STDERR_NOTICES, error);
    const bool ok =
        backend &&
        (backend->ops->tune || FAIL(error, "the %s backend has nothing to tune", backend->ops->name)) &&
        backend->ops->tune(backend, seconds, STDERR_NOTICES, error);
    backend_close(backend);
    return ok;
}

// With no backend named, it tunes CUDA if that has a card, and then OpenCL if that has a GPU too. They share
// the time. Without CUDA it tunes OpenCL.
bool run_tune(Settings *settings, Error *error) {
    BackendChoice *choice = &settings->backend;
    double seconds = settings->bench.tune_seconds;
    backend_choice_add_key(choice, FORGET_RACE_KEY "=true");
    if (strcmp(choice->name, AUTO_BACKEND) != 0)
        return tune(choice, seconds, error);
    const BackendOps *first = first_gpu_backend();
    const BackendOps *opencl = backend_named(text_of("opencl"), error);
    if (first && first != opencl) {
        const bool has_both = opencl && opencl->gpu_memory(opencl);
        seconds /= has_both ? 2 : 1;
        text_copy(text_of(first->name), choice->name, sizeof choice->name);
        const bool ok = tune(choice, seconds, error);
        if (!ok || !has_both)
            return ok;
    }
    text_copy(text_of("opencl"), choice->name, sizeof choice->name);
    return tune(choice, seconds, error);
}
