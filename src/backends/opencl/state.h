// What the files of the opencl backend share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

#include "backends/backend.h"
#include "backends/gpu/device.h"
#include "os/cache.h"
#include "os/library.h"

// clang-format off
#define OPENCL_FUNCTIONS(X) \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext) X(clReleaseContext) \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clCreateProgramWithSource) \
    X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramBuildInfo) X(clGetProgramInfo) \
    X(clReleaseProgram) X(clCreateKernel) X(clReleaseKernel) X(clSetKernelArg) X(clCreateBuffer) \
    X(clGetMemObjectInfo) X(clReleaseMemObject) X(clEnqueueFillBuffer) X(clEnqueueWriteBuffer) \
    X(clEnqueueReadBuffer) X(clEnqueueNDRangeKernel) X(clEnqueueMarkerWithWaitList) X(clFlush) X(clFinish) \
    X(clWaitForEvents) X(clReleaseEvent)
#define CLBLAST_FUNCTIONS(X) \
    X(CLBlastSgemmStridedBatched) X(CLBlastHgemmStridedBatched) X(CLBlastOverrideParameters)
// clang-format on

typedef struct OpenClApi {
    OPENCL_FUNCTIONS(LIBRARY_MEMBER)
    CLBLAST_FUNCTIONS(LIBRARY_MEMBER)
} OpenClApi;

typedef struct OpenClCard {
    cl_device_id id;
    char name[128], driver[128];
    bool is_gpu, is_integrated, has_half;
    double power; // Compute units times their clock, which ranks cards only roughly.
    cl_ulong memory;
    size_t max_threads; // In a work group.
} OpenClCard;

typedef struct OpenClDevice {
    Device base;
    OpenClApi api;
    OpenClCard card;
    cl_context context;
    cl_command_queue transfers; // For filling new buffers.
    size_t allocated;
    CacheKey tuning_key;
} OpenClDevice;

// cards.c: loads the libraries, and takes the card that the `gpu` key names, or else the best.
bool opencl_choose_card(const BackendConfig *config, OpenClApi *api, OpenClCard *card, Error *error);
void opencl_survey(KeyList keys, Notifier lines);

// cards.c: false, with an error that names the step, unless the status is CL_SUCCESS.
bool opencl_check(cl_int status, const char *step, Error *error);

// device.c
Device *opencl_device_open(const BackendConfig *config, Error *error);

// compile.c. The key covers the device, its driver and the source, but not the macros.
CacheKey opencl_kernel_key(const OpenClCard *card);
Module *opencl_load_module(Device *device, const char *macros, Notifier compiling, Error *error);
Kernel *opencl_find_kernel(Device *device, Module *module, const char *name, Error *error);
void opencl_unload_module(Device *device, Module *module);

// tune.c: gives CLBlast what `leeward tune` stored for nets of that shape, if anything.
void opencl_apply_tuning(OpenClDevice *device, const char *workload, Notifier notifier);
bool opencl_tune(Backend *backend, double seconds, Notifier progress, Error *error);
