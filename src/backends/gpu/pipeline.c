#include "backends/gpu/pipeline.h"

#include <limits.h>
#include <stdlib.h>

Pipeline *pipeline_create(GpuContext *context, const Path *path, Error *error) {
    Pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (pipeline) {
        pipeline->context = context;
        pipeline->path = *path;
        if (plan_make(&pipeline->plan, context->net, context->device, path, error))
            pipeline->loaded = calloc((size_t)pipeline->plan.count, sizeof *pipeline->loaded);
    }
    if (pipeline && pipeline->loaded)
        return pipeline;
    pipeline_free(pipeline);
    error_set(error, "out of memory");
    return NULL;
}

static void release_slots(Pipeline *pipeline) {
    Device *device = pipeline->context->device;
    for (int stream = 0; stream < MAX_STREAMS; stream++) {
        for (int slot = 0; slot < MAX_SLOTS; slot++) {
            if (pipeline->slots[stream][slot].address)
                device->ops->release(device, pipeline->slots[stream][slot]);
            pipeline->slots[stream][slot] = (DeviceMemory){0};
        }
    }
}

void pipeline_free(Pipeline *pipeline) {
    if (!pipeline)
        return;
    GpuContext *context = pipeline->context;
    for (int stream = 0; stream < context->stream_count; stream++) {
        context->device->ops->drain(context->streams[stream]);
        for (int size = 0; size <= pipeline->capacity; size++)
            if (pipeline->graphs[stream][size])
                context->device->ops->forget(context->device, pipeline->graphs[stream][size]);
    }
    release_slots(pipeline);
    for (int index = 0; pipeline->loaded && index < pipeline->plan.count; index++)
        for (int i = 0; i < KERNEL_TENSORS; i++)
            if (pipeline->loaded[index].tensors[i].address)
                gpu_weights_release(&context->weights, pipeline->plan.commands[index].tensors[i],
                                    path_has(&pipeline->path, CANDIDATE_FP16));
    free(pipeline->loaded);
    plan_free(&pipeline->plan);
    free(pipeline);
}

static LoadStatus load_command(Pipeline *pipeline, Error *error) {
    const Command *command = &pipeline->plan.commands[pipeline->loaded_count];
    LoadedCommand *loaded = &pipeline->loaded[pipeline->loaded_count++];
    loaded->kernel = context_kernel(pipeline->context, command->kernel, command->macros, error);
    if (!loaded->kernel)
        return LOAD_FAILED;
    for (int i = 0; i < KERNEL_TENSORS; i++)
        if (command->tensors[i].id &&
            !gpu_weights_acquire(&pipeline->context->weights, command->tensors[i],
                                 path_has(&pipeline->path, CANDIDATE_FP16), &loaded->tensors[i], error))
            return LOAD_NO_MEMORY;
    return LOAD_UNFINISHED;
}

static bool allocate_slots(Pipeline *pipeline, int capacity, Error *error) {
    const GpuContext *context = pipeline->context;
    Device *device = context->device;
    const size_t *sizes = pipeline->plan.slot_sizes;
    size_t total = 0;
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        total += sizes[slot] * (size_t)capacity * (size_t)context->stream_count;
    // A quarter of the free memory is left for the vendor's libraries, which allocate as they go.
    bool ok = total <= device->ops->free_memory(device) / 4 * 3;
    for (int stream = 0; stream < context->stream_count; stream++)
        for (int slot = 0; ok && slot < MAX_SLOTS; slot++)
            ok = !sizes[slot] || device->ops->allocate(device, sizes[slot] * (size_t)capacity, NULL,
                                                       &pipeline->slots[stream][slot], error);
    if (!ok)
        release_slots(pipeline);
    return ok;
}

// The greatest size of a pass that is at most `limit`. Below min_batch any will do.
static int size_within(const GpuContext *context, int limit) {
    while (limit > context->min_batch && limit > 0 && context_batch_size(context, limit) != limit)
        limit--;
    return limit;
}

static LoadStatus load_buffers(Pipeline *pipeline, bool may_shrink, Error *error) {
    const GpuContext *context = pipeline->context;
    const size_t largest = plan_largest_slot(&pipeline->plan);
    // The kernels count a buffer's bytes in ints.
    int capacity = size_within(context, (int)MIN((size_t)context->max_batch, INT_MAX / largest));
    while (capacity && !allocate_slots(pipeline, capacity, error)) {
        if (may_shrink)
            capacity = size_within(context, capacity / 2);
        else
            capacity = 0;
    }
    pipeline->capacity = capacity;
    if (capacity)
        return LOAD_READY;
    error_set(error, "%s has no memory left for %s; close other programs, or use a smaller net",
              context->device->name, may_shrink ? "even one position" : "another path");
    return LOAD_NO_MEMORY;
}

LoadStatus pipeline_load_part(Pipeline *pipeline, bool may_shrink, Error *error) {
    if (pipeline->loaded_count < pipeline->plan.count)
        return load_command(pipeline, error);
    return pipeline->capacity ? LOAD_READY : load_buffers(pipeline, may_shrink, error);
}

int pipeline_batch_size(const Pipeline *pipeline, int count) {
    return MIN(context_batch_size(pipeline->context, count), pipeline->capacity);
}

int pipeline_full_size(const Pipeline *pipeline) {
    return pipeline_batch_size(pipeline, pipeline->path.batch_size);
}

int pipeline_next_size(const Pipeline *pipeline, int size) {
    return size < pipeline->capacity ? pipeline_batch_size(pipeline, size + 1) : 0;
}
