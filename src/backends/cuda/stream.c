// CUDA's streams: copies through pinned memory, launches, and graphs.
#include <stdlib.h>

#include "backends/cuda/state.h"

typedef struct CudaPort {
    Port base;
    CUevent mark;
} CudaPort;

static CUstream handle_of(const Stream *stream) {
    return ((const CudaStream *)stream)->handle;
}

static void record(Stream *stream, CUresult result, const char *step) {
    stream->failed =
        stream->failed || !driver_check(&device_of(stream)->driver, result, step, &stream->error);
}

Stream *cuda_open_stream(Device *device, Error *error) {
    const Driver *driver = cuda_enter(device);
    CudaStream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        error_set(error, "out of memory");
        return NULL;
    }
    stream->base.device = device;
    bool ok = driver_check(driver, driver->cuStreamCreate(&stream->handle, CU_STREAM_NON_BLOCKING),
                           "creating a stream", error) &&
              driver_check(driver, driver->cuMemAlloc(&stream->workspace, WORKSPACE_BYTES),
                           "allocating a workspace", error);
#ifdef HAVE_CUDNN
    ok = ok && (!device->convolves || convolver_open_stream(stream, error));
#endif
    if (ok)
        return &stream->base;
    cuda_close_stream(&stream->base);
    return NULL;
}

void cuda_close_stream(Stream *stream) {
    CudaStream *self = (CudaStream *)stream;
    const Driver *driver = cuda_enter(stream->device);
    if (self->handle)
        driver->cuStreamSynchronize(self->handle);
    for (int size = 0; size <= MAX_BATCH; size++)
        if (self->graphs[size])
            driver->cuGraphExecDestroy(self->graphs[size]);
#ifdef HAVE_CUDNN
    convolver_close_stream(self);
#endif
    if (self->workspace)
        driver->cuMemFree(self->workspace);
    if (self->handle)
        driver->cuStreamDestroy(self->handle);
    free(self);
}

Port *cuda_open_port(Device *device, size_t size, Error *error) {
    const Driver *driver = cuda_enter(device);
    CudaPort *port = calloc(1, sizeof *port);
    if (!port) {
        error_set(error, "out of memory");
        return NULL;
    }
    // A blocking wait leaves the core to the search.
    if (driver_check(driver,
                     driver->cuEventCreate(&port->mark, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
                     "creating an event", error) &&
        driver_check(driver, driver->cuMemHostAlloc(&port->base.memory, size, 0), "pinning memory", error))
        return &port->base;
    cuda_close_port(device, &port->base);
    return NULL;
}

void cuda_close_port(Device *device, Port *port) {
    const Driver *driver = cuda_enter(device);
    CUevent mark = ((CudaPort *)port)->mark;
    if (mark) {
        driver->cuEventSynchronize(mark); // After a failed submit, copies may still be queued.
        driver->cuEventDestroy(mark);
    }
    if (port->memory)
        driver->cuMemFreeHost(port->memory);
    free(port);
}

void cuda_upload(Stream *stream, DeviceMemory to, const void *from, size_t size) {
    if (!stream->failed)
        record(stream,
               cuda_enter(stream->device)->cuMemcpyHtoDAsync(to.address, from, size, handle_of(stream)),
               "sending a batch");
}

void cuda_download(Stream *stream, void *to, DeviceMemory from, size_t size) {
    if (!stream->failed)
        record(stream, device_of(stream)->driver.cuMemcpyDtoHAsync(to, from.address, size, handle_of(stream)),
               "fetching results");
}

void cuda_launch(Stream *stream, const Launch *launch) {
    if (stream->failed)
        return;
    const CudaDevice *device = device_of(stream);
    Launch copy = *launch;
    void *parameters[] = {&stream->activations, &copy.weights,    &copy.bias,
                          &stream->requests,    &stream->results, &copy.arguments};
    record(stream,
           device->driver.cuLaunchKernel(device->kernels[launch->kernel], (unsigned)launch->groups, 1, 1,
                                         GROUP_SIZE, 1, 1, 0, handle_of(stream), parameters, NULL),
           KERNEL_NAMES[launch->kernel]);
}

// NULL if it cannot be done. Nothing has run then, so the stream is as good as before.
static CUgraphExec record_graph(Stream *stream, void (*enqueue)(void *context), void *context) {
    const Driver *driver = &device_of(stream)->driver;
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    // In this mode other threads may go on waiting for their events.
    if (driver->cuStreamBeginCapture(handle_of(stream), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) != CUDA_SUCCESS)
        return NULL;
    enqueue(context);
    if (driver->cuStreamEndCapture(handle_of(stream), &graph) != CUDA_SUCCESS || stream->failed ||
        driver->cuGraphInstantiateWithFlags(&executable, graph, 0) != CUDA_SUCCESS)
        executable = NULL;
    if (graph)
        driver->cuGraphDestroy(graph);
    stream->failed = false;
    return executable;
}

// A size is recorded when it comes up again: the first time, the libraries may load code and allocate, which
// recording forbids.
void cuda_replay(Stream *stream, int size, void (*enqueue)(void *context), void *context) {
    CudaStream *self = (CudaStream *)stream;
    if (stream->failed)
        return;
    if (self->has_run[size] && !self->graphs[size] && !self->cannot_record) {
        self->graphs[size] = record_graph(stream, enqueue, context);
        self->cannot_record = !self->graphs[size];
        if (self->cannot_record)
            notify(device_of(stream)->notifier, "WARNING: a CUDA graph cannot be recorded; going on without");
    }
    self->has_run[size] = true;
    if (self->graphs[size])
        record(stream, device_of(stream)->driver.cuGraphLaunch(self->graphs[size], self->handle),
               "launching a graph");
    else
        enqueue(context);
}

void cuda_mark(Stream *stream, Port *port) {
    record(stream, cuda_enter(stream->device)->cuEventRecord(((CudaPort *)port)->mark, handle_of(stream)),
           "ending a batch");
}

bool cuda_await(Device *device, Port *port, Error *error) {
    const Driver *driver = cuda_enter(device);
    return driver_check(driver, driver->cuEventSynchronize(((CudaPort *)port)->mark), "computing a batch",
                        error);
}
