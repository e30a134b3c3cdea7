// NVIDIA's driver library, and the cards that it knows.
#pragma once

#include <cuda.h>

#include "os/library.h"

// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) \
    X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) \
    X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuModuleLoadData) \
    X(cuModuleUnload) X(cuModuleGetFunction) X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) \
    X(cuMemFreeHost) X(cuMemsetD8) X(cuMemcpyHtoD) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) \
    X(cuStreamCreate) X(cuStreamSynchronize) X(cuStreamDestroy) X(cuEventCreate) X(cuEventRecord) \
    X(cuEventSynchronize) X(cuEventDestroy) X(cuLaunchKernel) X(cuStreamBeginCapture) \
    X(cuStreamEndCapture) X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphDestroy) \
    X(cuGraphExecDestroy)
// clang-format on

typedef struct Driver {
    DRIVER_FUNCTIONS(LIBRARY_MEMBER)
    // CUDA 13's header renames it to a version that only drivers from 12.8 on have, so we ask for it by name.
    LIBRARY_MEMBER(cuEventElapsedTime)
    int version; // The newest CUDA that it runs, as 1000 * major + 10 * minor.
    int card_count;
} Driver;

typedef struct CudaCard {
    CUdevice id;
    char name[128];
    int capability; // As 10 * major + minor.
    int multiprocessors;
    size_t memory;
} CudaCard;

// Succeeds only if there is a card.
bool driver_load(Driver *driver, Error *error);
bool driver_card(const Driver *driver, int index, CudaCard *card, Error *error);

// False, with an error that names the step, unless the result is CUDA_SUCCESS.
bool driver_check(const Driver *driver, CUresult result, const char *step, Error *error);

void driver_survey(Notifier lines);
