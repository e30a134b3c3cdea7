// The evaluations per second that a GPU backend would reach if its matrix products were all the work: the
// same shapes and weights, through the same library, on random inputs, with nothing fused.
//     gemm_rate NET BACKEND KEYS BATCH_SIZE
#include <stdio.h>
#include <stdlib.h>

#include "backends/gpu/execute.h"
#include "backends/gpu/gpu.h"
#include "backends/registry.h"
#include "base/half.h"
#include "base/random.h"
#include "os/clock.h"

// Zeros would let the card draw less power and run faster.
static bool allocate_random(Device *device, size_t count, DeviceMemory *memory, Error *error) {
    void *values = malloc(count * element_size(device) + 1);
    Random random = {1};
    for (size_t i = 0; values && i < count; i++) {
        const float value = (float)(2 * random_unit(&random) - 1);
        if (device->is_half)
            ((uint16_t *)values)[i] = half_from_float(value);
        else
            ((float *)values)[i] = value;
    }
    const bool ok = values
                        ? device->ops->allocate(device, count * element_size(device), values, memory, error)
                        : FAIL(error, "out of memory");
    free(values);
    return ok;
}

typedef struct Pass {
    const GpuNet *net;
    Stream *stream;
    int positions;
} Pass;

// Each product reads the first half of the memory and writes the second, so that the inputs stay as they are.
static void enqueue_products(void *context) {
    const Pass *pass = context;
    const DeviceOps *ops = pass->stream->device->ops;
    for (int i = 0; i < pass->net->step_count; i++) {
        GpuProduct product;
        if (!gpu_product_of(pass->net, &pass->net->steps[i], pass->positions, &product))
            continue;
        product.in = 0;
        product.out = pass->net->elements * pass->positions;
        ops->multiply(pass->stream, &product, &(Epilogue){.skip = -1});
    }
}

static bool time_passes(Pass *pass, Port *port, Error *error) {
    Device *device = pass->stream->device;
    double rate = 0;
    // It doubles the work until that lasts a second. The shorter runs warm up, and record the graph.
    for (int passes = 1, is_long = false; !is_long; passes *= 2) {
        const double start = clock_ms();
        for (int i = 0; i < passes; i++) {
            if (device->records_graphs)
                device->ops->replay(pass->stream, pass->positions, enqueue_products, pass);
            else
                enqueue_products(pass);
        }
        device->ops->mark(pass->stream, port);
        if (!device->ops->await(device, port, error) ||
            (pass->stream->failed && !FAIL(error, "%s", pass->stream->error.message)))
            return false;
        rate = 1000.0 * passes * pass->positions / (clock_ms() - start);
        is_long = passes > 2 && clock_ms() - start > 1000;
    }
    printf("%.1f\n", rate);
    return true;
}

static bool measure(const Gpu *gpu, int positions, Error *error) {
    Device *device = gpu->device;
    Stream *stream = device->ops->open_stream(device, error);
    Port *port = stream ? device->ops->open_port(device, 64, error) : NULL;
    const bool ok = port &&
                    allocate_random(device, 2 * (size_t)gpu->net.elements * (size_t)positions,
                                    &stream->activations, error) &&
                    time_passes(&(Pass){&gpu->net, stream, positions}, port, error);
    if (port)
        device->ops->close_port(device, port);
    if (stream && stream->activations.address)
        device->ops->release(device, stream->activations);
    if (stream)
        device->ops->close_stream(stream);
    return ok;
}

int main(int argc, char **argv) {
    static BackendChoice choice;
    Error error = {"wrong arguments"};
    const int positions = argc == 5 ? (int)strtol(argv[4], NULL, 10) : 0;
    Backend *backend = positions > 0 && positions <= MAX_BATCH &&
                               text_copy(text_of(argv[1]), choice.weights, sizeof choice.weights) &&
                               text_copy(text_of(argv[2]), choice.name, sizeof choice.name) &&
                               text_copy(text_of(argv[3]), choice.options, sizeof choice.options)
                           ? backend_open(&choice, (Notifier){0}, &error)
                           : NULL;
    const bool is_gpu =
        backend && backend->ops->wait == gpu_wait && !((Gpu *)backend->state)->device->convolves;
    const bool ok = backend && (is_gpu ? measure(backend->state, positions, &error)
                                       : FAIL(&error, "it takes cuda or opencl"));
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    backend_close(backend);
    return !ok;
}
