#include "backends/cuda/cuda_backends.h"

#include <string.h>

#include "backends/cuda/state.h"
#include "backends/gpu/gpu.h"

static bool cuda_open(Backend *backend, const BackendConfig *config, Error *error) {
    const char *name = backend->ops->name;
    GpuPrecision precision = GPU_FP32;
    if (strstr(name, "-auto"))
        precision = GPU_AUTO;
    else if (strstr(name, "-fp16"))
        precision = GPU_FP16;
    return gpu_open(backend, config, cuda_device_open(config, strstr(name, "cudnn") != NULL, error),
                    precision, error);
}

static int64_t cuda_gpu_memory(const BackendOps *ops) {
    Error error;
    Device *device =
        cuda_device_open(&(BackendConfig){.keys = NO_KEYS}, strstr(ops->name, "cudnn") != NULL, &error);
    if (!device)
        return 0;
    const int64_t memory = (int64_t)device->ops->free_memory(device);
    device->ops->close(device);
    return MAX(memory, 1); // 0 would mean that there is no card.
}

static void cuda_survey(KeyList keys, Notifier lines) {
    char folders[PATH_SIZE];
    toolkit_folders(keys, folders);
    driver_survey(lines);
    toolkit_survey(folders, lines);
}

static bool cuda_tune(Backend *backend, double seconds, Notifier progress, Error *error) {
    (void)error;
    gpu_rerun_race(backend->state, seconds, progress);
    return true;
}

#define CUDA_OPS .open = cuda_open, .gpu_memory = cuda_gpu_memory, .tune = cuda_tune, GPU_BACKEND_OPS

const BackendOps cuda_backend = {.name = "cuda", CUDA_OPS};
const BackendOps cuda_fp16_backend = {.name = "cuda-fp16", CUDA_OPS};
const BackendOps cuda_auto_backend = {.name = "cuda-auto", CUDA_OPS, .survey = cuda_survey};

#ifdef HAVE_CUDNN
const BackendOps cudnn_backend = {.name = "cudnn", CUDA_OPS};
const BackendOps cudnn_fp16_backend = {.name = "cudnn-fp16", CUDA_OPS};
const BackendOps cudnn_auto_backend = {.name = "cudnn-auto", CUDA_OPS, .survey = convolver_survey};
#endif
