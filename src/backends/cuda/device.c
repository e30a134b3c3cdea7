// The device layer on CUDA's driver API: the context, the kernels and memory.
#include <stdlib.h>

#include "backends/cuda/compile.h"
#include "backends/cuda/state.h"

// If this fails, so does the call after it.
const Driver *cuda_enter(const Device *device) {
    const CudaDevice *self = (const CudaDevice *)device;
    self->driver.cuCtxSetCurrent(self->context);
    return &self->driver;
}

static bool load_module(CudaDevice *device, Blob image, Error *error) {
    const Driver *driver = cuda_enter(&device->base);
    if (device->module)
        driver->cuModuleUnload(device->module);
    device->module = NULL;
    CUresult result = driver->cuModuleLoadData(&device->module, image.data);
    for (int i = 0; i < KERNEL_COUNT && !result; i++)
        result = driver->cuModuleGetFunction(&device->kernels[i], device->module, KERNEL_NAMES[i]);
    return driver_check(driver, result, "loading the kernels; update the driver", error);
}

static bool prepare(Device *base, const char *workload, Error *error) {
    (void)workload;
    CudaDevice *device = (CudaDevice *)base;
    const Nvrtc *nvrtc = &device->toolkit.nvrtc;
    CacheKey key = cuda_kernel_key(nvrtc, device->card.capability, base->is_half);
    cache_key_add(&key, &device->driver.version, sizeof device->driver.version);
    Blob image = {0};
    bool ok = cache_read(key, &image) && load_module(device, image, error);
    if (!ok) {
        free(image.data);
        notify(device->notifier, "compiling the kernels for %s", device->card.name);
        ok = cuda_compile(nvrtc, device->card.capability, base->is_half, &image, error) &&
             load_module(device, image, error);
        if (ok)
            cache_write(key, image, error);
    }
    free(image.data);
    return ok;
}

static void close_device(Device *base) {
    CudaDevice *device = (CudaDevice *)base;
    if (device->context) {
        const Driver *driver = cuda_enter(base);
#ifdef HAVE_CUDNN
        convolver_close(device->convolver);
#endif
        if (device->cublas)
            device->toolkit.cublas.cublasLtDestroy(device->cublas);
        if (device->module)
            driver->cuModuleUnload(device->module);
        driver->cuCtxSetCurrent(NULL);
        driver->cuDevicePrimaryCtxRelease(device->card.id);
    }
    free(device);
}

static size_t free_memory(Device *device) {
    size_t available = 0;
    size_t total = 0;
    cuda_enter(device)->cuMemGetInfo(&available, &total);
    return available;
}

// Both ways of filling may return before the device has the data, and our streams do not wait for them.
static bool allocate(Device *device, size_t size, const void *contents, DeviceMemory *memory, Error *error) {
    const Driver *driver = cuda_enter(device);
    CUdeviceptr address = 0;
    if (!driver_check(driver, driver->cuMemAlloc(&address, size), "allocating", error))
        return false;
    CUresult result =
        contents ? driver->cuMemcpyHtoD(address, contents, size) : driver->cuMemsetD8(address, 0, size);
    result = result ? result : driver->cuCtxSynchronize();
    if (result)
        driver->cuMemFree(address);
    else
        memory->address = address;
    return driver_check(driver, result, "filling memory", error);
}

static void release(Device *device, DeviceMemory memory) {
    cuda_enter(device)->cuMemFree(memory.address);
}

static const DeviceOps CUDA_OPS = {
    .prepare = prepare,
    .close = close_device,
    .free_memory = free_memory,
    .allocate = allocate,
    .release = release,
    .open_stream = cuda_open_stream,
    .close_stream = cuda_close_stream,
    .open_port = cuda_open_port,
    .close_port = cuda_close_port,
    .upload = cuda_upload,
    .download = cuda_download,
    .launch = cuda_launch,
    .multiply = cuda_multiply,
#ifdef HAVE_CUDNN
    .convolve = cuda_convolve,
#endif
    .replay = cuda_replay,
    .mark = cuda_mark,
    .await = cuda_await,
};

// The primary context, since cuBLAS and cuDNN use the runtime API, which does too.
static bool connect_card(CudaDevice *device, const BackendConfig *config, const char *folders, Error *error) {
    Driver *driver = &device->driver;
    int index = 0;
    if (!keys_integer(config->keys, "gpu", -1, INT32_MAX, &index, error) || !driver_load(driver, error) ||
        !driver_card(driver, MAX(index, 0), &device->card, error) ||
        !toolkit_load(&device->toolkit, folders, driver, &device->card, error) ||
        !driver_check(driver, driver->cuDevicePrimaryCtxRetain(&device->context, device->card.id),
                      "opening the card", error))
        return false;
    cuda_enter(&device->base);
    const Cublas *cublas = &device->toolkit.cublas;
    const cublasStatus_t status = cublas->cublasLtCreate(&device->cublas);
    return status == CUBLAS_STATUS_SUCCESS ||
           FAIL(error, "cuBLAS does not start: %s", cublas->cublasLtGetStatusString(status));
}

static void describe(CudaDevice *device) {
    const CudaCard *card = &device->card;
    Device *base = &device->base;
    base->has_half = card->capability >= 53;
    base->prefers_half = base->has_half && card->capability != 61; // GTX 10xx cards are slow at it.
    base->batch_size = CLAMP(2 * card->multiprocessors, 32, MAX_BATCH);
    base->max_batch = MAX_BATCH;
    base->stream_count = 2;
    text_append(base->name, sizeof base->name, "%s", card->name);
}

Device *cuda_device_open(const BackendConfig *config, bool uses_cudnn, Error *error) {
    CudaDevice *device = calloc(1, sizeof *device);
    if (!device) {
        error_set(error, "out of memory");
        return NULL;
    }
    device->base = (Device){.ops = &CUDA_OPS, .records_graphs = true};
    device->notifier = config->notifier;
    char folders[PATH_SIZE];
    toolkit_folders(config->keys, folders);
    bool uses_winograd = !uses_cudnn;
    bool ok = keys_flag(config->keys, "graph_capture", &device->base.records_graphs, error) &&
              (!uses_cudnn || keys_flag(config->keys, "custom_winograd", &uses_winograd, error)) &&
              connect_card(device, config, folders, error);
#ifdef HAVE_CUDNN
    device->base.convolves = !uses_winograd;
    ok = ok && (uses_winograd || convolver_open(device, folders, error));
#endif
    if (!ok) {
        close_device(&device->base);
        return NULL;
    }
    describe(device);
    return &device->base;
}
