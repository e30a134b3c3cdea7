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
    char *log = NULL;
    if (program && nvrtc->nvrtcGetProgramLogSize(program, &size) == NVRTC_SUCCESS && size > 1)
        log = malloc(size);
    const bool has_log = log && nvrtc->nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS;
    error_from_compiler_log(error, has_log ? log : nvrtc->nvrtcGetErrorString(result));
    free(log);
}

// Copies the compiled program into a new blob: as machine code, or else as PTX.
static nvrtcResult fetch_image(const Nvrtc *nvrtc, nvrtcProgram program, bool is_machine_code, Blob *image) {
    nvrtcResult result = NVRTC_SUCCESS;
    if (is_machine_code)
        result = nvrtc->nvrtcGetCUBINSize(program, &image->size);
    else
        result = nvrtc->nvrtcGetPTXSize(program, &image->size);
    if (result != NVRTC_SUCCESS)
        return result;
    image->data = malloc(image->size);
    if (!image->data)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    if (is_machine_code)
        return nvrtc->nvrtcGetCUBIN(program, image->data);
    return nvrtc->nvrtcGetPTX(program, image->data);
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
    if (result == NVRTC_SUCCESS)
        result = nvrtc->nvrtcCompileProgram(program, COUNT_OF(options), options);
    if (result == NVRTC_SUCCESS)
        result = fetch_image(nvrtc, program, is_exact, image);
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
