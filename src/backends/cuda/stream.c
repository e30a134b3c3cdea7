// CUDA's streams: copies through pinned memory, launches, and graphs.
#include <math.h>
#include <stdlib.h>

#include "backends/cuda/state.h"

typedef struct CudaPort {
    Port base;
    CUevent mark, start; // `start` exists only in a timed port.
} CudaPort;

static CUstream handle_of(const Stream *stream) {
    return ((const CudaStream *)stream)->handle;
}

static void note_result(Stream *stream, CUresult result, const char *step) {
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
                           "creating a stream", error);
    if (ok && !driver_check(driver, driver->cuMemAlloc(&stream->workspace, WORKSPACE_BYTES),
                            "allocating a workspace", error))
        ok = error_for_lack_of_memory(error, device);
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
#ifdef HAVE_CUDNN
    convolver_close_stream(self);
#endif
    if (self->workspace)
        driver->cuMemFree(self->workspace);
    if (self->handle)
        driver->cuStreamDestroy(self->handle);
    free(self);
}

Port *cuda_open_port(Device *device, size_t size, bool is_timed, Error *error) {
    const Driver *driver = cuda_enter(device);
    CudaPort *port = calloc(1, sizeof *port);
    if (!port) {
        error_set(error, "out of memory");
        return NULL;
    }
    // A blocking wait leaves the core to the search.
    CUresult result =
        driver->cuEventCreate(&port->mark, CU_EVENT_BLOCKING_SYNC | (is_timed ? 0 : CU_EVENT_DISABLE_TIMING));
    if (is_timed && result == CUDA_SUCCESS)
        result = driver->cuEventCreate(&port->start, CU_EVENT_DEFAULT);
    if (driver_check(driver, result, "creating an event", error) &&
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
    if (((CudaPort *)port)->start)
        driver->cuEventDestroy(((CudaPort *)port)->start);
    if (port->memory)
        driver->cuMemFreeHost(port->memory);
    free(port);
}

void cuda_upload(Stream *stream, DeviceMemory to, const void *from, size_t size) {
    if (!stream->failed)
        note_result(stream,
                    cuda_enter(stream->device)->cuMemcpyHtoDAsync(to.address, from, size, handle_of(stream)),
                    "sending a batch");
}

void cuda_download(Stream *stream, void *to, DeviceMemory from, size_t size) {
    if (!stream->failed)
        note_result(stream,
                    device_of(stream)->driver.cuMemcpyDtoHAsync(to, from.address, size, handle_of(stream)),
                    "fetching results");
}

void cuda_launch(Stream *stream, const Launch *launch) {
    if (stream->failed)
        return;
    const CudaDevice *device = device_of(stream);
    Launch copy = *launch;
    void *parameters[COUNT_OF(copy.operands) + 1];
    for (int i = 0; i < COUNT_OF(copy.operands); i++)
        parameters[i] = &copy.operands[i].address;
    parameters[COUNT_OF(copy.operands)] = &copy.arguments;
    note_result(stream,
                device->driver.cuLaunchKernel((CUfunction)launch->kernel, (unsigned)launch->groups, 1, 1,
                                              (unsigned)launch->threads, 1, 1, 0, handle_of(stream),
                                              parameters, NULL),
                launch->name);
}

// Captures the work as a graph. Nothing runs meanwhile, so a failure here does not count as the stream's.
Recording *cuda_record(Stream *stream, Work work) {
    const Driver *driver = cuda_enter(stream->device);
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    // In this mode other threads may go on with other cards and streams.
    if (stream->failed ||
        driver->cuStreamBeginCapture(handle_of(stream), CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) != CUDA_SUCCESS)
        return NULL;
    work.enqueue(work.context);
    if (driver->cuStreamEndCapture(handle_of(stream), &graph) != CUDA_SUCCESS || stream->failed ||
        driver->cuGraphInstantiateWithFlags(&executable, graph, 0) != CUDA_SUCCESS)
        executable = NULL;
    if (graph)
        driver->cuGraphDestroy(graph);
    stream->failed = false;
    return (Recording *)executable;
}

void cuda_replay(Stream *stream, Recording *recording) {
    if (!stream->failed)
        note_result(stream,
                    device_of(stream)->driver.cuGraphLaunch((CUgraphExec)recording, handle_of(stream)),
                    "launching a graph");
}

void cuda_forget(Device *device, Recording *recording) {
    cuda_enter(device)->cuGraphExecDestroy((CUgraphExec)recording);
}

void cuda_mark(Stream *stream, Port *port) {
    note_result(stream,
                cuda_enter(stream->device)->cuEventRecord(((CudaPort *)port)->mark, handle_of(stream)),
                "ending a batch");
}

bool cuda_await(Device *device, Port *port, Error *error) {
    const Driver *driver = cuda_enter(device);
    return driver_check(driver, driver->cuEventSynchronize(((CudaPort *)port)->mark), "computing a batch",
                        error);
}

void cuda_drain(Stream *stream) {
    note_result(stream, cuda_enter(stream->device)->cuStreamSynchronize(handle_of(stream)),
                "computing a batch");
}

void cuda_start_timer(Stream *stream, Port *port) {
    note_result(stream,
                cuda_enter(stream->device)->cuEventRecord(((CudaPort *)port)->start, handle_of(stream)),
                "starting a timer");
}

double cuda_elapsed_ms(Device *device, Port *port) {
    const CudaPort *self = (CudaPort *)port;
    float milliseconds = 0;
    const CUresult result = cuda_enter(device)->cuEventElapsedTime(&milliseconds, self->start, self->mark);
    return result == CUDA_SUCCESS ? (double)milliseconds : (double)INFINITY;
}
