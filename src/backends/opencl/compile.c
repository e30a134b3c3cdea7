// Building our kernels for an OpenCL device, through the cache.
#include <stdio.h>
#include <stdlib.h>

#include "backends/opencl/state.h"

extern const char OPENCL_KERNEL_SOURCE[];

void opencl_release_kernels(OpenClDevice *device) {
    for (int i = 0; i < KERNEL_COUNT; i++) {
        if (device->kernels[i])
            device->api.clReleaseKernel(device->kernels[i]);
        device->kernels[i] = NULL;
    }
    if (device->program)
        device->api.clReleaseProgram(device->program);
    device->program = NULL;
}

static bool build(OpenClDevice *device, const char *options, Error *error) {
    const OpenClApi *api = &device->api;
    cl_int status = api->clBuildProgram(device->program, 1, &device->card.id, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        size_t size = 0;
        api->clGetProgramBuildInfo(device->program, device->card.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
        char *log = calloc(size + 1, 1);
        if (log)
            api->clGetProgramBuildInfo(device->program, device->card.id, CL_PROGRAM_BUILD_LOG, size, log,
                                       NULL);
        error_from_compiler_log(error, log ? log : "");
        free(log);
        return false;
    }
    for (int i = 0; i < KERNEL_COUNT && status == CL_SUCCESS; i++)
        device->kernels[i] = api->clCreateKernel(device->program, KERNEL_NAMES[i], &status);
    return opencl_check(status, "building the kernels", error);
}

static bool build_from_cache(OpenClDevice *device, CacheKey key, const char *options) {
    Blob binary;
    if (!cache_read(key, &binary))
        return false;
    const unsigned char *bytes = binary.data;
    device->program = device->api.clCreateProgramWithBinary(device->context, 1, &device->card.id,
                                                            &binary.size, &bytes, NULL, NULL);
    free(binary.data);
    Error ignored;
    return device->program && build(device, options, &ignored);
}

static void store_binary(const OpenClDevice *device, CacheKey key) {
    const OpenClApi *api = &device->api;
    Blob binary = {0};
    Error ignored;
    api->clGetProgramInfo(device->program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size, NULL);
    binary.data = binary.size ? malloc(binary.size) : NULL;
    if (binary.data && api->clGetProgramInfo(device->program, CL_PROGRAM_BINARIES, sizeof binary.data,
                                             &binary.data, NULL) == CL_SUCCESS)
        cache_write(key, binary, &ignored);
    free(binary.data);
}

bool opencl_compile(OpenClDevice *device, CacheKey *key, Error *error) {
    char options[64];
    snprintf(options, sizeof options, "-cl-std=CL1.2 -DHALF=%d -DIS_CPU=%d", device->base.is_half,
             !device->card.is_gpu);
    const char *source = OPENCL_KERNEL_SOURCE;
    const char *const parts[] = {device->card.name, device->card.driver, options, source};
    *key = (CacheKey){.kind = "opencl-kernels"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        cache_key_add_text(key, parts[i]);

    opencl_release_kernels(device);
    if (build_from_cache(device, *key, options))
        return true;
    opencl_release_kernels(device);
    notify(device->notifier, "compiling the kernels for %s", device->card.name);
    cl_int status = CL_SUCCESS;
    device->program = device->api.clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    if (!opencl_check(status, "reading the kernels", error) || !build(device, options, error))
        return false;
    store_binary(device, *key);
    return true;
}
