#include "backends/opencl/opencl.h"

#include "backends/gpu/gpu.h"
#include "backends/opencl/state.h"

static bool opencl_open(Backend *backend, const BackendConfig *config, Error *error) {
    return gpu_open(backend, config, opencl_device_open(config, error), GPU_AUTO, error);
}

static int64_t opencl_gpu_memory(const BackendOps *ops) {
    (void)ops;
    OpenClApi api;
    OpenClCard card;
    Error error;
    if (!opencl_choose_card(&(BackendConfig){.keys = NO_KEYS, .is_automatic = true}, &api, &card, &error))
        return 0;
    return MAX((int64_t)card.memory, 1); // 0 would mean that there is no card.
}

const BackendOps opencl_backend = {
    .name = "opencl",
    .open = opencl_open,
    .gpu_memory = opencl_gpu_memory,
    .survey = opencl_survey,
    .tune = opencl_tune,
    GPU_BACKEND_OPS,
};
