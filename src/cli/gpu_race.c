// The hidden mode for a GPU's slow preparation, in a process that the engine can lose. Our own backends race
// their candidates here. An ONNX backend builds its engine, as a part of being opened.
#include "backends/gpu/gpu.h"
#include "cli/modes.h"
#include "os/process.h"

bool run_gpu_race(char **arguments, int count, Notifier notices, Error *error) {
    (void)notices;
    static BackendChoice choice;
    if (count != 3 || !text_copy(text_of(arguments[0]), choice.name, sizeof choice.name) ||
        !text_copy(text_of(arguments[1]), choice.options, sizeof choice.options) ||
        !text_copy(text_of(arguments[2]), choice.weights, sizeof choice.weights))
        return FAIL(error, RACE_MODE " is for the program's own use");
    process_become_child();
    Backend *backend = backend_open(&choice, (Notifier){0}, error);
    if (!backend) {
        race_refuse(error->message);
        return true;
    }
    Gpu *gpu = gpu_of(backend);
    bool ok = backend->ops->runs_onnx;
    if (gpu)
        ok = race_serve(&gpu->context, &gpu->rules, error);
    else if (!ok)
        error_set(error, "%s is no GPU backend", choice.name);
    backend_close(backend);
    return ok;
}
