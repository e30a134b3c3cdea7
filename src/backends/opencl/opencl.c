#include "backends/opencl/opencl.h"

#include "backends/gpu/gpu.h"
#include "backends/opencl/state.h"

static bool opencl_open(Backend *backend, const BackendConfig *config, Error *error) {
    return gpu_open(backend, config, opencl_device_open(config, error), GPU_AUTO, error);
}

const BackendOps opencl_backend = {
    .name = "opencl",
    .open = opencl_open,
    .survey = opencl_survey,
    .tune = opencl_tune,
    GPU_BACKEND_OPS,
};
