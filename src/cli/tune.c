#include <string.h>

#include "cli/modes.h"

bool run_tune(Settings *settings, Error *error) {
    if (strcmp(settings->backend.name, AUTO_BACKEND) == 0)
        text_copy(text_of("opencl"), settings->backend.name, sizeof settings->backend.name);
    Backend *backend = backend_open(&settings->backend, STDERR_NOTICES, error);
    const bool ok =
        backend &&
        (backend->ops->tune || FAIL(error, "the %s backend has nothing to tune", backend->ops->name)) &&
        backend->ops->tune(backend, settings->bench.tune_seconds, STDERR_NOTICES, error);
    backend_close(backend);
    return ok;
}
