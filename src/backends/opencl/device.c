// The device layer on OpenCL 1.2.
#include <assert.h>
#include <stdlib.h>

#include "backends/opencl/state.h"
#include "base/half.h"
#include "os/clock.h"

typedef struct OpenClStream {
    Stream base;
    cl_command_queue queue;
} OpenClStream;

typedef struct OpenClPort {
    Port base;
    cl_event mark;
    double start_ms, elapsed_ms; // By the host's clock, which also counts CLBlast's work on the host.
} OpenClPort;

static const OpenClApi *api_of(const Device *device) {
    return &((const OpenClDevice *)device)->api;
}

static cl_command_queue queue_of(const Stream *stream) {
    return ((const OpenClStream *)stream)->queue;
}

static void note_result(Stream *stream, cl_int status, const char *step) {
    stream->failed = stream->failed || !opencl_check(status, step, &stream->error);
}

static void close_device(Device *base) {
    OpenClDevice *device = (OpenClDevice *)base;
    if (device->transfers)
        device->api.clReleaseCommandQueue(device->transfers);
    if (device->context)
        device->api.clReleaseContext(device->context);
    free(device);
}

// Only our own allocations are subtracted: OpenCL does not tell what other programs hold.
static size_t free_memory(Device *base) {
    const OpenClDevice *device = (OpenClDevice *)base;
    return device->card.memory - MIN(device->allocated, device->card.memory);
}

// Drivers allocate at the first use, so only filling the buffer shows whether there is room.
static bool allocate(Device *base, size_t size, const void *contents, DeviceMemory *memory, Error *error) {
    OpenClDevice *device = (OpenClDevice *)base;
    const OpenClApi *api = &device->api;
    const cl_ushort zero = 0;
    cl_int status = CL_SUCCESS;
    cl_mem buffer = api->clCreateBuffer(device->context, contents ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE,
                                        size, NULL, &status);
    if (buffer && contents)
        status =
            api->clEnqueueWriteBuffer(device->transfers, buffer, CL_TRUE, 0, size, contents, 0, NULL, NULL);
    else if (buffer)
        status =
            api->clEnqueueFillBuffer(device->transfers, buffer, &zero, sizeof zero, 0, size, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = api->clFinish(device->transfers);
    if (status == CL_SUCCESS) {
        memory->handle = buffer;
        device->allocated += size;
    } else if (buffer) {
        api->clReleaseMemObject(buffer);
    }
    return opencl_check(status, "allocating", error);
}

static void release(Device *base, DeviceMemory memory) {
    OpenClDevice *device = (OpenClDevice *)base;
    size_t size = 0;
    device->api.clGetMemObjectInfo(memory.handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    device->api.clReleaseMemObject(memory.handle);
    device->allocated -= size;
}

static Stream *open_stream(Device *base, Error *error) {
    const OpenClDevice *device = (OpenClDevice *)base;
    OpenClStream *stream = calloc(1, sizeof *stream);
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    if (stream)
        *stream = (OpenClStream){
            {.device = base}, device->api.clCreateCommandQueue(device->context, device->card.id, 0, &status)};
    if (opencl_check(status, "creating a queue", error))
        return &stream->base;
    free(stream);
    return NULL;
}

static void close_stream(Stream *stream) {
    api_of(stream->device)->clFinish(queue_of(stream));
    api_of(stream->device)->clReleaseCommandQueue(queue_of(stream));
    free(stream);
}

static Port *open_port(Device *device, size_t size, bool is_timed, Error *error) {
    (void)device;
    (void)is_timed;
    OpenClPort *port = calloc(1, sizeof *port + size);
    if (port)
        port->base.memory = port + 1;
    else
        error_set(error, "out of memory");
    return (Port *)port;
}

static bool await(Device *device, Port *base, Error *error) {
    OpenClPort *port = (OpenClPort *)base;
    if (!port->mark)
        return true;
    const cl_int status = api_of(device)->clWaitForEvents(1, &port->mark);
    port->elapsed_ms = clock_ms() - port->start_ms;
    api_of(device)->clReleaseEvent(port->mark);
    port->mark = NULL;
    return opencl_check(status, "computing a batch", error);
}

// After a failed submit, copies to and from the port may still be queued.
static void close_port(Device *device, Port *port) {
    Error ignored;
    await(device, port, &ignored);
    free(port);
}

static void upload(Stream *stream, DeviceMemory to, const void *from, size_t size) {
    if (!stream->failed)
        note_result(
            stream,
            api_of(stream->device)
                ->clEnqueueWriteBuffer(queue_of(stream), to.handle, CL_FALSE, 0, size, from, 0, NULL, NULL),
            "sending a batch");
}

static void download(Stream *stream, void *to, DeviceMemory from, size_t size) {
    if (!stream->failed)
        note_result(
            stream,
            api_of(stream->device)
                ->clEnqueueReadBuffer(queue_of(stream), from.handle, CL_FALSE, 0, size, to, 0, NULL, NULL),
            "fetching results");
}

static void launch_kernel(Stream *stream, const Launch *launch) {
    const OpenClApi *api = api_of(stream->device);
    cl_kernel kernel = (cl_kernel)launch->kernel;
    const char *name = launch->name;
    const cl_uint operands = COUNT_OF(launch->operands);
    for (cl_uint i = 0; i < operands; i++)
        note_result(stream, api->clSetKernelArg(kernel, i, sizeof(void *), &launch->operands[i].handle),
                    name);
    note_result(stream, api->clSetKernelArg(kernel, operands, sizeof launch->arguments, &launch->arguments),
                name);
    const size_t group = (size_t)launch->threads;
    const size_t threads = group * (size_t)launch->groups;
    if (!stream->failed)
        note_result(
            stream,
            api->clEnqueueNDRangeKernel(queue_of(stream), kernel, 1, NULL, &threads, &group, 0, NULL, NULL),
            name);
}

// The batched routine serves single products too, because each routine that CLBlast has to compile delays the
// start. CLBlast does no epilogue, so that is left to the caller.
static void multiply(Stream *stream, const GpuProduct *p, Epilogue *epilogue) {
    (void)epilogue;
    assert(p->type == PRODUCT_FP32 || p->type == PRODUCT_FP16_SUMS);
    if (stream->failed)
        return;
    const OpenClApi *api = api_of(stream->device);
    cl_command_queue queue = queue_of(stream);
    const size_t m = (size_t)p->rows;
    const size_t n = (size_t)p->outputs;
    const size_t k = (size_t)p->inputs;
#define OPERANDS(one)                                                                                        \
    CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeYes, m, n, k, one, p->in.handle, 0, k,        \
        (m * k), p->weights.handle, 0, k, (n * k), 0, p->out.handle, 0, n, (m * n), (size_t)p->matrices,     \
        &queue, NULL
    const char *step = "CLBlast's matrix product";
    if (p->type == PRODUCT_FP16_SUMS)
        note_result(stream, api->CLBlastHgemmStridedBatched(OPERANDS(half_from_float(1))), step);
    else
        note_result(stream, api->CLBlastSgemmStridedBatched(OPERANDS(1)), step);
#undef OPERANDS
}

static void mark(Stream *stream, Port *base) {
    const OpenClApi *api = api_of(stream->device);
    OpenClPort *port = (OpenClPort *)base;
    if (port->mark)
        api->clReleaseEvent(port->mark);
    port->mark = NULL;
    note_result(stream, api->clEnqueueMarkerWithWaitList(queue_of(stream), 0, NULL, &port->mark),
                "ending a batch");
    note_result(stream, api->clFlush(queue_of(stream)), "starting a batch");
}

static void drain(Stream *stream) {
    note_result(stream, api_of(stream->device)->clFinish(queue_of(stream)), "computing a batch");
}

static void start_timer(Stream *stream, Port *port) {
    drain(stream);
    ((OpenClPort *)port)->start_ms = clock_ms();
}

static double elapsed_ms(Device *device, Port *port) {
    (void)device;
    return ((OpenClPort *)port)->elapsed_ms;
}

static const DeviceOps OPENCL_OPS = {
    .close = close_device,
    .load_module = opencl_load_module,
    .find_kernel = opencl_find_kernel,
    .unload_module = opencl_unload_module,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .open_stream = open_stream,
    .close_stream = close_stream,
    .open_port = open_port,
    .close_port = close_port,
    .upload = upload,
    .download = download,
    .launch = launch_kernel,
    .multiply = multiply,
    .mark = mark,
    .await = await,
    .drain = drain,
    .start_timer = start_timer,
    .elapsed_ms = elapsed_ms,
};

static bool connect_card(OpenClDevice *device, Error *error) {
    cl_int status = CL_SUCCESS;
    device->context = device->api.clCreateContext(NULL, 1, &device->card.id, NULL, NULL, &status);
    if (device->context)
        device->transfers = device->api.clCreateCommandQueue(device->context, device->card.id, 0, &status);
    return opencl_check(status, "opening the device", error);
}

// The plain path is in fp32, because with fp16 inputs CLBlast also sums in fp16, which is too inexact for
// some nets. Our kernels only load and store halves, so they can offer fp16 without the cl_khr_fp16
// extension.
static CandidateRules candidates_of(const OpenClCard *card) {
    const CandidateSet offered = ONLY(CANDIDATE_ONE_PASS) | ONLY(CANDIDATE_FUSED_TOWER) |
                                 ONLY(CANDIDATE_OWN_PRODUCT) | ONLY(CANDIDATE_FP16) |
                                 ONLY(CANDIDATE_WHOLE_WAVES);
    return (CandidateRules){.offered = offered | (card->has_half ? ONLY(CANDIDATE_HALF_SUMS) : 0),
                            .library_sums_in_half = true};
}

Device *opencl_device_open(const BackendConfig *config, Error *error) {
    OpenClDevice *device = calloc(1, sizeof *device);
    if (!device) {
        error_set(error, "out of memory");
        return NULL;
    }
    if (!opencl_choose_card(config, &device->api, &device->card, error) || !connect_card(device, error)) {
        close_device(&device->base);
        return NULL;
    }
    const OpenClCard *card = &device->card;
    int batch_size = 128;
    if (!card->is_gpu)
        batch_size = 16;
    else if (card->is_integrated)
        batch_size = 32;
    device->base = (Device){.ops = &OPENCL_OPS,
                            .identity = opencl_kernel_key(card),
                            .candidates = candidates_of(card),
                            .max_threads = (int)MIN(card->max_threads, 1024),
                            .batch_size = batch_size,
                            .stream_count = 1};
    text_append(device->base.name, sizeof device->base.name, "%s", card->name);
    opencl_apply_tuning(device, config->net->summary, config->notifier);
    return &device->base;
}
