#include "backends/cuda/compile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/gpu/device.h"

extern const char CUDA_KERNEL_SOURCE[];

CacheKey cuda_kernel_key(const Nvrtc *nvrtc, int capability) {
    const int settings[] = {nvrtc->major, nvrtc->minor, capability};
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

bool cuda_compile(const Nvrtc *nvrtc, int capability, const char *macros, Blob *image, Error *error) {
    int target = nvrtc->targets[0];
    for (int i = 0; i < nvrtc->target_count && nvrtc->targets[i] <= capability; i++)
        target = nvrtc->targets[i];
    const bool is_exact = target == capability;
    char architecture[48];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d", is_exact ? "sm" : "compute",
             target);
    char capability_macro[32];
    snprintf(capability_macro, sizeof capability_macro, "-DCAPABILITY=%d", target);
    const char *const options[] = {architecture, capability_macro};
    const size_t size = strlen(macros) + strlen(CUDA_KERNEL_SOURCE) + 1;
    char *source = malloc(size);
    *image = (Blob){0};
    if (!source)
        return FAIL(error, "out of memory");
    snprintf(source, size, "%s%s", macros, CUDA_KERNEL_SOURCE);

    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc->nvrtcCreateProgram(&program, source, "kernels.cu", 0, NULL, NULL);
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
    free(source);
    return result == NVRTC_SUCCESS;
}
