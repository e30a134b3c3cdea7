// What the files of the CUDA device layer share.
#pragma once

#include "backends/backend.h"
#include "backends/cuda/toolkit.h"
#include "backends/gpu/device.h"
#include "build_features.h"

// The scratch memory that each stream gives cuBLASLt and cuDNN. It is what NVIDIA recommends for Hopper, and
// more than older cards use.
enum { WORKSPACE_BYTES = 32 << 20 };

typedef struct Convolver Convolver;

typedef struct CudaDevice {
    Device base;
    Driver driver;
    Toolkit toolkit;
    CudaCard card;
    CUcontext context;
    cublasLtHandle_t cublas;
    Convolver *convolver; // NULL without cuDNN.
} CudaDevice;

typedef struct CudaStream {
    Stream base;
    CUstream handle;
    CUdeviceptr workspace;
    void *convolver_state;
} CudaStream;

static inline CudaDevice *device_of(const Stream *stream) {
    return (CudaDevice *)stream->device;
}

// The libraries take device addresses as pointers, which the host never follows.
static inline void *device_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

// device.c
Device *cuda_device_open(const BackendConfig *config, bool uses_cudnn, Error *error);

// device.c: makes the device's context current on the calling thread, and returns the driver. CUDA keeps a
// current context for each thread, and any thread may call us.
const Driver *cuda_enter(const Device *device);

// stream.c
Stream *cuda_open_stream(Device *device, Error *error);
void cuda_close_stream(Stream *stream);
Port *cuda_open_port(Device *device, size_t size, bool is_timed, Error *error);
void cuda_close_port(Device *device, Port *port);
void cuda_upload(Stream *stream, DeviceMemory to, const void *from, size_t size);
void cuda_download(Stream *stream, void *to, DeviceMemory from, size_t size);
void cuda_launch(Stream *stream, const Launch *launch);
Recording *cuda_record(Stream *stream, Work work);
void cuda_replay(Stream *stream, Recording *recording);
void cuda_forget(Device *device, Recording *recording);
void cuda_mark(Stream *stream, Port *port);
bool cuda_await(Device *device, Port *port, Error *error);
void cuda_drain(Stream *stream);
void cuda_start_timer(Stream *stream, Port *port);
double cuda_elapsed_ms(Device *device, Port *port);

// multiply.c
int cuda_count_algorithms(Stream *stream, const GpuProduct *product, const Epilogue *epilogue);
void cuda_multiply(Stream *stream, const GpuProduct *product, Epilogue *epilogue);

// convolve.c, which is built only with cuDNN's headers. Close the convolver even after a failure.
bool convolver_open(CudaDevice *device, const char *folders, Error *error);
void convolver_close(Convolver *convolver);
size_t convolver_version(const Convolver *convolver);
bool convolver_open_stream(CudaStream *stream, Error *error);
void convolver_close_stream(CudaStream *stream);
void cuda_convolve(Stream *stream, const GpuProduct *product, Epilogue *epilogue);
void convolver_survey(KeyList keys, Notifier lines);
