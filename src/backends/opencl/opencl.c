#include "backends/opencl/opencl.h"

#include "backends/gpu/gpu.h"
#include "backends/opencl/state.h"

static bool opencl_open(Backend *backend, const BackendConfig *config, Error *error) {
    return gpu_open(backend, config, opencl_device_open(config, error), GPU_AUTO, error);
}

static bool opencl_finds_gpu(const BackendOps *ops) {
    (void)ops;
    OpenClApi api;
    OpenClCard card;
    Error error;
    return opencl_choose_card(&(BackendConfig){.keys = NO_KEYS, .is_automatic = true}, &api, &card, &error);
}

const BackendOps opencl_backend = {
    .name = "opencl",
    .open = opencl_open,
    .finds_gpu = opencl_finds_gpu,
    .survey = opencl_survey,
    .tune = opencl_tune,
    GPU_BACKEND_OPS,
};
