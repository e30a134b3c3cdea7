// The driver's cards and contexts.
#include <stdatomic.h>

#include "standin.h"

struct CUctx_st {
    atomic_int references;
};

static struct CUctx_st contexts[8];
static _Thread_local CUcontext current;
static atomic_int live_objects;
static atomic_bool is_initialised;

void standin_abort(const char *condition, const char *function) {
    fprintf(stderr, "stand-in: %s requires %s\n", function, condition);
    abort();
}

long standin_setting(const char *name, long usual) {
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : usual;
}

bool standin_has_fault(const char *kind, const char *kernel) {
    const char *fault = getenv("STANDIN_FAULT");
    const size_t length = strlen(kind);
    return fault && strncmp(fault, kind, length) == 0 && fault[length] == ':' &&
           strcmp(fault + length + 1, kernel) == 0;
}

int standin_card(void) {
    REQUIRE(current && current->references > 0);
    return (int)(current - contexts);
}

void *standin_new(size_t size) {
    void *object = calloc(1, size);
    REQUIRE(object);
    live_objects++;
    return object;
}

void standin_delete(void *object) {
    REQUIRE(object);
    live_objects--;
    free(object);
}

__attribute__((destructor)) static void check_for_leaks(void) {
    REQUIRE(live_objects == 0);
    for (int i = 0; i < COUNT_OF(contexts); i++)
        REQUIRE(contexts[i].references == 0);
}

// 0 past the last card.
static int capability_of(int card) {
    const char *list = getenv("STANDIN_CARDS");
    char *rest = (char *)(list ? list : "90");
    long capability = 0;
    for (int i = 0; i <= card; i++, rest += *rest == ',')
        capability = strtol(rest, &rest, 10);
    return (int)capability;
}

CUresult cuInit(unsigned Flags) {
    REQUIRE(Flags == 0);
    is_initialised = capability_of(0) > 0;
    return is_initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = (int)standin_setting("STANDIN_DRIVER", 13000);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    *pStr = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "unspecified launch failure";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    REQUIRE(is_initialised);
    for (*count = 0; capability_of(*count);)
        ++*count;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    REQUIRE(ordinal >= 0 && capability_of(ordinal));
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    const char *given = getenv("STANDIN_NAME");
    snprintf(name, (size_t)len, "%s %d", given ? given : "Stand-in", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *pi = capability_of(dev) / 10;
    else if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *pi = capability_of(dev) % 10;
    else if (attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
        *pi = (int)standin_setting("STANDIN_MULTIPROCESSORS", 13);
    else
        return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    *pctx = &contexts[dev];
    contexts[dev].references++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    REQUIRE(contexts[dev].references > 0);
    contexts[dev].references--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
    current = ctx;
    return CUDA_SUCCESS;
}
