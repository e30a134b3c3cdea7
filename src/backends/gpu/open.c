// Starting a GPU backend: precision, memory, and the check against the CPU.
#include <limits.h>
#include <stdlib.h>

#include "backends/gpu/gpu.h"

static void release_buffers(Gpu *gpu) {
    for (int i = 0; i < MAX_STREAMS && gpu->streams[i]; i++) {
        Stream *stream = gpu->streams[i];
        DeviceMemory *buffers[] = {&stream->activations, &stream->requests, &stream->results};
        for (int b = 0; b < COUNT_OF(buffers); b++) {
            if (buffers[b]->address)
                gpu->device->ops->release(gpu->device, *buffers[b]);
            *buffers[b] = (DeviceMemory){0};
        }
    }
}

static void unload(Gpu *gpu) {
    release_buffers(gpu);
    for (int i = 0; i < MAX_STREAMS; i++) {
        if (gpu->streams[i])
            gpu->device->ops->close_stream(gpu->streams[i]);
        gpu->streams[i] = NULL;
    }
    gpu_net_free(&gpu->net);
}

static bool allocate_buffers(Gpu *gpu, Error *error) {
    Device *device = gpu->device;
    const size_t positions = (size_t)gpu->max_batch;
    const size_t activations = positions * (size_t)gpu->net.elements * element_size(device);
    const size_t requests = positions * sizeof(GpuRequest);
    const size_t results = positions * RESULT_FLOATS * sizeof(float);
    // Some is left for the vendor's libraries, which allocate as they go.
    if ((activations + requests + results) * (size_t)gpu->stream_count >
        device->ops->free_memory(device) / 4 * 3)
        return FAIL(error, "too little is free");
    bool ok = true;
    for (int i = 0; ok && i < gpu->stream_count; i++)
        ok = device->ops->allocate(device, activations, NULL, &gpu->streams[i]->activations, error) &&
             device->ops->allocate(device, requests, NULL, &gpu->streams[i]->requests, error) &&
             device->ops->allocate(device, results, NULL, &gpu->streams[i]->results, error);
    if (!ok)
        release_buffers(gpu);
    return ok;
}

static bool load(Gpu *gpu, const Net *net, int max_batch, Error *error) {
    Device *device = gpu->device;
    if (!device->ops->prepare(device, net->summary, error) || !gpu_net_upload(&gpu->net, net, device, error))
        return false;
    for (int i = 0; i < gpu->stream_count; i++) {
        gpu->streams[i] = device->ops->open_stream(device, error);
        if (!gpu->streams[i])
            return false;
    }
    // The kernels' offsets are ints.
    for (gpu->max_batch = MIN(max_batch, INT_MAX / gpu->net.elements); gpu->max_batch; gpu->max_batch /= 2)
        if (allocate_buffers(gpu, error))
            return true;
    return FAIL(error,
                "%s has no memory left for even one position; close other programs, or use a smaller net",
                device->name);
}

// With graphs, a stream records on its second run, and replays from then on.
static bool verify(Backend *backend, Error *error) {
    const Gpu *gpu = backend->state;
    for (int round = 0; round < gpu->stream_count * (gpu->device->records_graphs ? 2 : 1); round++) {
        if (!probe_check(&gpu->probe, backend, NULL, error)) {
            error_prefix(error, "%s fails its self-test in %s; %s", gpu->device->name,
                         gpu->device->is_half ? "fp16" : "fp32",
                         gpu->device->is_half ? "try precision=fp32"
                                              : "update its driver, or use the cpu backend");
            return false;
        }
    }
    return true;
}

static bool start(Backend *backend, const BackendConfig *config, bool is_half, int max_batch, Error *error) {
    Gpu *gpu = backend->state;
    unload(gpu);
    if (is_half && !gpu->device->has_half)
        return FAIL(error, "%s has no fp16; use precision=fp32", gpu->device->name);
    backend->is_reduced = gpu->device->is_half = is_half;
    return load(gpu, config->net, max_batch, error) && verify(backend, error);
}

static bool read_keys(Gpu *gpu, KeyList keys, GpuPrecision *precision, int *max_batch, Error *error) {
    Text name;
    if (keys_text(keys, "precision", &name)) {
        if (!text_is(name, "auto") && !text_is(name, "fp32") && !text_is(name, "fp16"))
            return FAIL(error, "precision must be auto, fp32 or fp16, not '%.*s'", TEXT_ARGS(name));
        *precision = text_is(name, "auto") ? GPU_AUTO : text_is(name, "fp32") ? GPU_FP32 : GPU_FP16;
    }
    bool has_several_streams = gpu->device->stream_count > 1;
    const bool ok = keys_flag(keys, "multi_stream", &has_several_streams, error) &&
                    keys_integer(keys, "min_batch", 1, MAX_BATCH, &gpu->min_batch, error) &&
                    keys_integer(keys, "batch_size", 1, INT_MAX, max_batch, error) &&
                    keys_integer(keys, "max_batch", 1, INT_MAX, max_batch, error);
    gpu->stream_count = has_several_streams ? MAX_STREAMS : 1;
    *max_batch = MIN(*max_batch, MAX_BATCH);
    return ok;
}

bool gpu_open(Backend *backend, const BackendConfig *config, Device *device, GpuPrecision precision,
              Error *error) {
    if (!device)
        return false;
    Gpu *gpu = backend->state = calloc(1, sizeof *gpu);
    if (!gpu) {
        device->ops->close(device);
        return FAIL(error, "out of memory");
    }
    gpu->device = device;
    monitor_init(&gpu->monitor);
    int max_batch = device->max_batch;
    if (!read_keys(gpu, config->keys, &precision, &max_batch, error) ||
        !probe_record_on_cpu(&gpu->probe, config->net, "", error))
        return false;

    const bool is_half = precision == GPU_FP16 || (precision == GPU_AUTO && device->prefers_half);
    if (!start(backend, config, is_half, max_batch, error)) {
        if (!is_half || precision != GPU_AUTO)
            return false;
        notify(config->notifier, "falling back to fp32: %s", error->message);
        if (!start(backend, config, false, max_batch, error))
            return false;
    }
    if (gpu->max_batch < max_batch)
        notify(config->notifier, "the memory of %s has room for batches of %d, not %d", device->name,
               gpu->max_batch, max_batch);
    backend->batch_size = MIN(device->batch_size, gpu->max_batch);
    backend->threads = 2; // One gathers a batch while the other's is being computed.
    text_append(backend->details, sizeof backend->details, "%s, %s", device->name,
                device->is_half ? "fp16" : "fp32");
    return true;
}

void gpu_close(Backend *backend) {
    Gpu *gpu = backend->state;
    if (!gpu)
        return;
    unload(gpu);
    gpu->device->ops->close(gpu->device);
    monitor_destroy(&gpu->monitor);
    free(gpu);
}
