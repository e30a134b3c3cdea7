// Building our kernels for an OpenCL device, through the cache.
#include <assert.h>
#include <stdlib.h>

#include "backends/opencl/state.h"

extern const char OPENCL_KERNEL_SOURCE[];

static const char OPTIONS_FOR_GPU[] = "-cl-std=CL1.2 -DIS_CPU=0";
static const char OPTIONS_FOR_CPU[] = "-cl-std=CL1.2 -DIS_CPU=1";

// The most kernels in one module. The module of the plain kernels is the only one with several.
enum { MAX_KERNELS = 16 };

struct Module {
    cl_program program;
    cl_kernel kernels[MAX_KERNELS];
    int kernel_count;
};

static const char *options_for(const OpenClCard *card) {
    return card->is_gpu ? OPTIONS_FOR_GPU : OPTIONS_FOR_CPU;
}

CacheKey opencl_kernel_key(const OpenClCard *card) {
    const char *const parts[] = {card->name, card->driver, options_for(card), OPENCL_KERNEL_SOURCE};
    CacheKey key = {.kind = "opencl-kernels"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        cache_key_add_text(&key, parts[i]);
    return key;
}

static void explain(const OpenClDevice *device, cl_program program, Error *error) {
    const OpenClApi *api = &device->api;
    size_t size = 0;
    api->clGetProgramBuildInfo(program, device->card.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        api->clGetProgramBuildInfo(program, device->card.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_from_compiler_log(error, log ? log : "");
    free(log);
}

// Gives the program back, or releases it and gives NULL.
static cl_program build(const OpenClDevice *device, cl_program program, Error *error) {
    const cl_int status =
        device->api.clBuildProgram(program, 1, &device->card.id, options_for(&device->card), NULL, NULL);
    if (opencl_check(status, "building the kernels", error))
        return program;
    if (status == CL_BUILD_PROGRAM_FAILURE)
        explain(device, program, error);
    device->api.clReleaseProgram(program);
    return NULL;
}

static cl_program build_from_cache(const OpenClDevice *device, CacheKey key) {
    Blob binary;
    if (!cache_read(key, &binary))
        return NULL;
    const unsigned char *bytes = binary.data;
    cl_program program = device->api.clCreateProgramWithBinary(device->context, 1, &device->card.id,
                                                               &binary.size, &bytes, NULL, NULL);
    free(binary.data);
    return program ? build(device, program, &(Error){0}) : NULL;
}

static void store_binary(const OpenClApi *api, cl_program program, CacheKey key) {
    Blob binary = {0};
    api->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size, NULL);
    binary.data = binary.size ? malloc(binary.size) : NULL;
    if (binary.data && api->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.data, &binary.data,
                                             NULL) == CL_SUCCESS)
        cache_write(key, binary, &(Error){0});
    free(binary.data);
}

static cl_program build_from_source(const OpenClDevice *device, const char *macros, CacheKey key,
                                    Error *error) {
    const char *parts[] = {macros, OPENCL_KERNEL_SOURCE};
    cl_int status = CL_SUCCESS;
    cl_program program =
        device->api.clCreateProgramWithSource(device->context, COUNT_OF(parts), parts, NULL, &status);
    if (!opencl_check(status, "reading the kernels", error))
        return NULL;
    program = build(device, program, error);
    if (program)
        store_binary(&device->api, program, key);
    return program;
}

Module *opencl_load_module(Device *device, const char *macros, Notifier compiling, Error *error) {
    const OpenClDevice *self = (OpenClDevice *)device;
    CacheKey key = opencl_kernel_key(&self->card);
    cache_key_add_text(&key, macros);
    Module *module = calloc(1, sizeof *module);
    if (!module) {
        error_set(error, "out of memory");
        return NULL;
    }
    module->program = build_from_cache(self, key);
    if (!module->program) {
        notify(compiling, "compiling the kernels for %s", self->card.name);
        module->program = build_from_source(self, macros, key, error);
    }
    if (module->program)
        return module;
    free(module);
    return NULL;
}

Kernel *opencl_find_kernel(Device *device, Module *module, const char *name, Error *error) {
    assert(module->kernel_count < MAX_KERNELS);
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = ((OpenClDevice *)device)->api.clCreateKernel(module->program, name, &status);
    if (!opencl_check(status, name, error))
        return NULL;
    module->kernels[module->kernel_count++] = kernel;
    return (Kernel *)kernel;
}

void opencl_unload_module(Device *device, Module *module) {
    const OpenClApi *api = &((OpenClDevice *)device)->api;
    for (int i = 0; i < module->kernel_count; i++)
        api->clReleaseKernel(module->kernels[i]);
    api->clReleaseProgram(module->program);
    free(module);
}
