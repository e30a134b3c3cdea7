#include "backends/gpu/context.h"

#include <stdlib.h>
#include <string.h>

struct LoadedKernel {
    LoadedKernel *next;
    const char *name;
    Module *module;
    bool owns_module;
    Kernel *kernel; // NULL if the module lacks it.
    char macros[];
};

bool context_open(GpuContext *context, const Net *net, Error *error) {
    context->net = net_share(net);
    bool ok = gpu_weights_init(&context->weights, context->device, net, error);
    for (int i = 0; ok && i < context->stream_count; i++) {
        context->streams[i] = context->device->ops->open_stream(context->device, error);
        ok = context->streams[i] != NULL;
    }
    return ok;
}

void context_close(GpuContext *context) {
    Device *device = context->device;
    for (int i = 0; i < MAX_STREAMS && context->streams[i]; i++)
        device->ops->close_stream(context->streams[i]);
    while (context->kernels) {
        LoadedKernel *loaded = context->kernels;
        context->kernels = loaded->next;
        if (loaded->owns_module)
            device->ops->unload_module(device, loaded->module);
        free(loaded);
    }
    gpu_weights_free(&context->weights);
    net_free(context->net);
    device->ops->close(device);
}

Kernel *context_kernel(GpuContext *context, const char *name, const char *macros, Error *error) {
    Device *device = context->device;
    Module *module = NULL;
    for (const LoadedKernel *loaded = context->kernels; loaded; loaded = loaded->next) {
        if (strcmp(loaded->macros, macros) != 0)
            continue;
        if (loaded->kernel && strcmp(loaded->name, name) == 0)
            return loaded->kernel;
        module = loaded->module;
    }
    const size_t size = strlen(macros) + 1;
    LoadedKernel *loaded = malloc(sizeof *loaded + size);
    if (!loaded) {
        error_set(error, "out of memory");
        return NULL;
    }
    // One notice tells the user why the start is slow.
    const Notifier compiling = context->kernels ? (Notifier){0} : context->notifier;
    loaded->owns_module = !module;
    loaded->module = module ? module : device->ops->load_module(device, macros, compiling, error);
    if (!loaded->module) {
        free(loaded);
        return NULL;
    }
    loaded->name = name;
    loaded->kernel = device->ops->find_kernel(device, loaded->module, name, error);
    memcpy(loaded->macros, macros, size);
    loaded->next = context->kernels;
    context->kernels = loaded;
    return loaded->kernel;
}

int context_batch_size(const GpuContext *context, int count) {
    count = MAX(count, context->min_batch);
    int step = count <= 2 ? 1 : 4;
    while (16 * step < count)
        step *= 2;
    // A wave is as many work groups as the card runs at once. Rounding up past a size that fills whole waves
    // would start another wave for only a few positions.
    const int whole_waves = round_up(count, context->device->batch_size / 2);
    return MIN(MIN(round_up(count, step), whole_waves), context->max_batch);
}

void context_recover(GpuContext *context) {
    for (int i = 0; i < context->stream_count; i++) {
        context->device->ops->drain(context->streams[i]);
        context->streams[i]->failed = false;
    }
}
