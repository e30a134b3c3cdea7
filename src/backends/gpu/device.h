// The thin layer that CUDA and OpenCL each implement: allocate, copy, launch, multiply and convolve.
#pragma once

#include "backends/gpu/kernels/layout.h"
#include "base/error.h"
#include "net/activation.h"

#define KERNEL_NUMBER(name) KERNEL_##name,
typedef enum { GPU_KERNELS(KERNEL_NUMBER) KERNEL_COUNT } Kernel;
#undef KERNEL_NUMBER

extern const char *const KERNEL_NAMES[KERNEL_COUNT];

// Zeroed, it is none.
typedef union DeviceMemory {
    uint64_t address; // CUDA's.
    void *handle;     // OpenCL's.
} DeviceMemory;

typedef struct DeviceOps DeviceOps;

// Each of these three is the first member of an implementation's own struct.
typedef struct Device {
    const DeviceOps *ops;
    char name[160];
    bool has_half, prefers_half;
    bool is_half;        // Set before prepare(): weights and activations are stored in fp16.
    bool convolves;      // convolve() is to be used, in place of Winograd.
    bool records_graphs; // replay() is to be used.
    int batch_size, max_batch, stream_count; // What suits it.
} Device;

// A queue of work that is done in order. It keeps its first failure, and does nothing after it.
typedef struct Stream {
    Device *device;
    DeviceMemory activations, requests, results; // Every kernel gets these. The stream does not own them.
    bool failed;
    Error error;
} Stream;

// Host memory that copies can use, and a mark in a stream to wait for.
typedef struct Port {
    void *memory;
} Port;

typedef struct Launch {
    Kernel kernel;
    int groups;
    DeviceMemory weights, bias;
    KernelArguments arguments;
} Launch;

// out [matrices, rows, outputs] = in [matrices, rows, inputs] * the transposes of weights [matrices, outputs,
// inputs]. In a convolution the rows are squares, and the weights are [outputs, 3, 3, inputs].
typedef struct GpuProduct {
    int matrices, rows, inputs, outputs;
    int in, out; // Offsets into the activations, in elements; multiples of 16.
    DeviceMemory weights;
} GpuProduct;

// What follows a product: f(out + bias + skip). The device clears what it has done of that itself.
typedef struct Epilogue {
    DeviceMemory bias; // [outputs].
    int skip;          // An offset, or -1.
    Activation activation;
} Epilogue;

// What is left of it when a library has done the bias, the skip and, if that is the activation, RELU.
static inline Epilogue epilogue_after_fusing(const Epilogue *whole) {
    return (Epilogue){
        .skip = -1, .activation = whole->activation == ACTIVATION_RELU ? ACTIVATION_NONE : whole->activation};
}

// Only await() may be called while another thread is in one of these.
struct DeviceOps {
    // Compiles the kernels for the precision, or finds them in the cache. `workload` names the net's shape.
    bool (*prepare)(Device *device, const char *workload, Error *error);
    void (*close)(Device *device);

    size_t (*free_memory)(Device *device);
    // NULL contents are zeros.
    bool (*allocate)(Device *device, size_t size, const void *contents, DeviceMemory *memory, Error *error);
    void (*release)(Device *device, DeviceMemory memory);

    Stream *(*open_stream)(Device *device, Error *error);
    void (*close_stream)(Stream *stream);
    Port *(*open_port)(Device *device, size_t size, Error *error);
    void (*close_port)(Device *device, Port *port);

    // The host's side must lie in a port. A batch's work starts with an upload.
    void (*upload)(Stream *stream, DeviceMemory to, const void *from, size_t size);
    void (*download)(Stream *stream, void *to, DeviceMemory from, size_t size);
    void (*launch)(Stream *stream, const Launch *launch);
    void (*multiply)(Stream *stream, const GpuProduct *product, Epilogue *epilogue);
    void (*convolve)(Stream *stream, const GpuProduct *product, Epilogue *epilogue);
    // Has the effect of enqueue(context), which must do the same whenever `size` is the same.
    void (*replay)(Stream *stream, int size, void (*enqueue)(void *context), void *context);

    void (*mark)(Stream *stream, Port *port);
    bool (*await)(Device *device, Port *port, Error *error);
};

static inline size_t element_size(const Device *device) {
    return device->is_half ? 2 : 4;
}

// The vendors' compilers write long logs, and the first error is the one to report.
void error_from_compiler_log(Error *error, const char *log);
