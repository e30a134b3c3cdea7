// The thin layer that CUDA and OpenCL each implement: allocate, copy, compile, launch, multiply and convolve.
#pragma once

#include "backends/gpu/candidates.h"
#include "backends/gpu/kernels/layout.h"
#include "net/activation.h"
#include "os/cache.h"

// An allocation on the device; a zeroed one stands for none. It never points into the middle of an
// allocation, because CLBlast's batched product ignores offsets on some cards.
typedef union DeviceMemory {
    uint64_t address; // CUDA's.
    void *handle;     // OpenCL's.
} DeviceMemory;

typedef struct DeviceOps DeviceOps;

// Device, Stream and Port are each the first member of a larger struct that CUDA's or OpenCL's code defines.
typedef struct Device {
    const DeviceOps *ops;
    char name[160];
    // A hash of the card, its driver, the libraries and our kernels' source, comments included. When it
    // changes, the stored race and tuning are no longer found.
    CacheKey identity;
    CandidateRules candidates;
    bool convolves;      // convolve() is to be used, in place of Winograd.
    bool fuses_epilogue; // multiply() usually does the bias, the skip and RELU.
    int max_threads;     // In a work group.
    // The size that suits the card. Every multiple of half of it keeps all of the card busy.
    int batch_size;
    int stream_count;
} Device;

// A queue of work that is done in order. It keeps its first failure, and does nothing after it.
typedef struct Stream {
    Device *device;
    bool failed;
    Error error;
} Stream;

// Host memory that uploads and downloads can use, with an event that marks a point in a stream to wait for.
typedef struct Port {
    void *memory;
} Port;

// A Module is compiled source, a Kernel is one function in it, and a Recording is a CUDA graph of queued
// work.
typedef struct Module Module;
typedef struct Kernel Kernel;
typedef struct Recording Recording;

typedef struct Launch {
    Kernel *kernel;
    const char *name;
    int groups, threads;
    DeviceMemory operands[KERNEL_BUFFERS + KERNEL_TENSORS];
    KernelArguments arguments;
} Launch;

// The number format of a product's two inputs and of its sums. The output has the inputs' format, except that
// int8 gives int32.
typedef enum { PRODUCT_FP32, PRODUCT_FP16, PRODUCT_FP16_SUMS, PRODUCT_INT8 } ProductType;

// out [matrices, rows, outputs] = in [matrices, rows, inputs] * the transposes of weights [matrices, outputs,
// inputs]. In a convolution the rows are squares, and the weights are [outputs, 3, 3, inputs].
typedef struct GpuProduct {
    ProductType type;
    int matrices, rows, inputs, outputs;
    bool is_pedantic; // The library must keep off the tensor cores.
    int algorithm;    // The place in the library's list, where 0 is its own choice.
    DeviceMemory in, out, weights;
} GpuProduct;

// What follows a product: f(out + bias + skip). multiply() and convolve() clear the parts that they have
// done, and the caller does the rest.
typedef struct Epilogue {
    DeviceMemory bias; // [outputs].
    DeviceMemory skip;
    Activation activation;
} Epilogue;

// What is left of an epilogue when a library has done the bias, the skip and, if that is the activation,
// RELU.
static inline Epilogue epilogue_after_fusing(const Epilogue *whole) {
    return (Epilogue){.activation =
                          whole->activation == ACTIVATION_RELU ? ACTIVATION_NONE : whole->activation};
}

// Queues some work, and does the same each time.
typedef struct Work {
    void (*enqueue)(const void *context);
    const void *context;
} Work;

// The functions are for one thread at a time. Only await() may be called while another thread is in one of
// them.
struct DeviceOps {
    void (*close)(Device *device);

    // Compiles the kernels' source with `macros` before it, or finds it in the cache. `compiling` is told if
    // it has to compile. A module and its kernels last as long as the device.
    Module *(*load_module)(Device *device, const char *macros, Notifier compiling, Error *error);
    Kernel *(*find_kernel)(Device *device, Module *module, const char *name, Error *error);
    void (*unload_module)(Device *device, Module *module);

    size_t (*free_memory)(Device *device);
    // If `contents` is NULL, the memory is filled with zeros.
    bool (*allocate)(Device *device, size_t size, const void *contents, DeviceMemory *memory, Error *error);
    void (*release)(Device *device, DeviceMemory memory);

    Stream *(*open_stream)(Device *device, Error *error);
    void (*close_stream)(Stream *stream);
    // Only a port that `is_timed` can be used with start_timer().
    Port *(*open_port)(Device *device, size_t size, bool is_timed, Error *error);
    void (*close_port)(Device *device, Port *port);

    // The host's side must lie in a port. A batch's work starts with an upload.
    void (*upload)(Stream *stream, DeviceMemory to, const void *from, size_t size);
    void (*download)(Stream *stream, void *to, DeviceMemory from, size_t size);
    void (*launch)(Stream *stream, const Launch *launch);
    void (*multiply)(Stream *stream, const GpuProduct *product, Epilogue *epilogue);
    void (*convolve)(Stream *stream, const GpuProduct *product, Epilogue *epilogue);

    // With CANDIDATE_TIMED_ALGORITHMS: the length of the library's list for that product.
    int (*count_algorithms)(Stream *stream, const GpuProduct *product, const Epilogue *epilogue);

    // With CANDIDATE_GRAPHS. The work must have run once, since recording forbids the libraries to load code
    // or to allocate. Recording runs nothing, and gives NULL if it cannot be done.
    Recording *(*record)(Stream *stream, Work work);
    void (*replay)(Stream *stream, Recording *recording);
    void (*forget)(Device *device, Recording *recording);

    void (*mark)(Stream *stream, Port *port);
    bool (*await)(Device *device, Port *port, Error *error);
    // Waits for all of the stream's work.
    void (*drain)(Stream *stream);

    // After await(), elapsed_ms() gives the milliseconds from start_timer() to the port's mark.
    void (*start_timer)(Stream *stream, Port *port);
    double (*elapsed_ms)(Device *device, Port *port);
};

// Says what a failed allocation means for the user. Always false.
bool error_for_lack_of_memory(Error *error, const Device *device);

// The vendors' compilers write long logs, and the first error is the one to report.
void error_from_compiler_log(Error *error, const char *log);
