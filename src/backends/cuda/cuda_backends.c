#include "backends/cuda/cuda_backends.h"

#include <string.h>

#include "backends/cuda/state.h"
#include "backends/gpu/gpu.h"

static bool cuda_open(Backend *backend, const BackendConfig *config, Error *error) {
    const char *name = backend->ops->name;
    const GpuPrecision precision = strstr(name, "-auto")   ? GPU_AUTO
                                   : strstr(name, "-fp16") ? GPU_FP16
                                                           : GPU_FP32;
    return gpu_open(backend, config, cuda_device_open(config, strstr(name, "cudnn") != NULL, error),
                    precision, error);
}

static void cuda_survey(KeyList keys, Notifier lines) {
    char folders[PATH_SIZE];
    toolkit_folders(keys, folders);
    driver_survey(lines);
    toolkit_survey(folders, lines);
}

const BackendOps cuda_backend = {.name = "cuda", .open = cuda_open, GPU_BACKEND_OPS};
const BackendOps cuda_fp16_backend = {.name = "cuda-fp16", .open = cuda_open, GPU_BACKEND_OPS};
const BackendOps cuda_auto_backend = {
    .name = "cuda-auto", .open = cuda_open, .survey = cuda_survey, GPU_BACKEND_OPS};

#ifdef HAVE_CUDNN
const BackendOps cudnn_backend = {.name = "cudnn", .open = cuda_open, GPU_BACKEND_OPS};
const BackendOps cudnn_fp16_backend = {.name = "cudnn-fp16", .open = cuda_open, GPU_BACKEND_OPS};
const BackendOps cudnn_auto_backend = {
    .name = "cudnn-auto", .open = cuda_open, .survey = convolver_survey, GPU_BACKEND_OPS};
#endif
