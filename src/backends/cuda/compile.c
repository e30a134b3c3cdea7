#include "backends/cuda/compile.h"

#include <stdio.h>
#include <stdlib.h>

#include "backends/gpu/device.h"

extern const char CUDA_KERNEL_SOURCE[];

CacheKey cuda_kernel_key(const Nvrtc *nvrtc, int capability, bool is_half) {
    const int settings[] = {nvrtc->major, nvrtc->minor, capability, is_half};
    CacheKey key = {.kind = "cuda-kernels"};
    cache_key_add(&key, settings, sizeof settings);
    cache_key_add_text(&key, CUDA_KERNEL_SOURCE);
    return key;
}

static void explain(const Nvrtc *nvrtc, nvrtcProgram program, nvrtcResult result, Error *error) {
    size_t size = 0;
    char *log = program && nvrtc->nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS && size > 1
                    ? malloc(size)
                    : NULL;
    const bool has_log = log && nvrtc->nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS;
    error_from_compiler_log(error, has_log ? log : nvrtc->nvrtcGetErrorString(result));
    free(log);
}

bool cuda_compile(const Nvrtc *nvrtc, int capability, bool is_half, Blob *image, Error *error) {
    int target = nvrtc->targets[0];
    for (int i = 0; i < nvrtc->target_count && nvrtc->targets[i] <= capability; i++)
        target = nvrtc->targets[i];
    const bool is_exact = target == capability;
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d", is_exact ? "sm" : "compute",
             target);
    const char *const options[] = {architecture, is_half ? "-DHALF=1" : "-DHALF=0"};

    nvrtcProgram program = NULL;
    *image = (Blob){0};
    nvrtcResult result = nvrtc->nvrtcCreateProgram(&program, CUDA_KERNEL_SOURCE, "kernels.cu", 0, NULL, NULL);
    result = result ? result : nvrtc->nvrtcCompileProgram(program, COUNT_OF(options), options);
    result = result ? result
                    : (is_exact ? nvrtc->nvrtcGetCUBINSize : nvrtc->nvrtcGetPTXSize)(program, &image->size);
    if (result == NVRTC_SUCCESS) {
        image->data = malloc(image->size);
        result = !image->data ? NVRTC_ERROR_OUT_OF_MEMORY
                              : (is_exact ? nvrtc->nvrtcGetCUBIN : nvrtc->nvrtcGetPTX)(program, image->data);
    }
    if (result != NVRTC_SUCCESS) {
        explain(nvrtc, program, result, error);
        free(image->data);
        *image = (Blob){0};
    }
    if (program)
        nvrtc->nvrtcDestroyProgram(&program);
    return result == NVRTC_SUCCESS;
}
