// The device layer on CUDA's driver API: the context, the kernels and memory.
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/compile.h"
#include "backends/cuda/state.h"

// The result is not checked: if the context cannot be made current, the caller's next call fails and reports
// that.
const Driver *cuda_enter(const Device *device) {
    const CudaDevice *self = (const CudaDevice *)device;
    self->driver.cuCtxSetCurrent(self->context);
    return &self->driver;
}

static CUmodule load_image(Device *device, Blob image, Error *error) {
    const Driver *driver = cuda_enter(device);
    CUmodule module = NULL;
    const CUresult result = driver->cuModuleLoadData(&module, image.data);
    return driver_check(driver, result, "loading the kernels; update the driver", error) ? module : NULL;
}

static Module *load_module(Device *base, const char *macros, Notifier compiling, Error *error) {
    CudaDevice *device = (CudaDevice *)base;
    const Nvrtc *nvrtc = &device->toolkit.nvrtc;
    CacheKey key = cuda_kernel_key(nvrtc, device->card.capability);
    cache_key_add(&key, &device->driver.version, sizeof device->driver.version);
    cache_key_add_text(&key, macros);
    Blob image = {0};
    CUmodule module = cache_read(key, &image) ? load_image(base, image, error) : NULL;
    if (!module) {
        free(image.data);
        notify(compiling, "compiling the kernels for %s", device->card.name);
        if (cuda_compile(nvrtc, device->card.capability, macros, &image, error))
            module = load_image(base, image, error);
        if (module)
            cache_write(key, image, &(Error){0});
    }
    free(image.data);
    return (Module *)module;
}

static Kernel *find_kernel(Device *device, Module *module, const char *name, Error *error) {
    const Driver *driver = cuda_enter(device);
    CUfunction function = NULL;
    const CUresult result = driver->cuModuleGetFunction(&function, (CUmodule)module, name);
    return driver_check(driver, result, name, error) ? (Kernel *)function : NULL;
}

static void unload_module(Device *device, Module *module) {
    cuda_enter(device)->cuModuleUnload((CUmodule)module);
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

// cuMemcpyHtoD and cuMemsetD8 may both return before the device has the data, and our streams do not wait for
// them. So this synchronizes.
static bool allocate(Device *device, size_t size, const void *contents, DeviceMemory *memory, Error *error) {
    const Driver *driver = cuda_enter(device);
    CUdeviceptr address = 0;
    if (!driver_check(driver, driver->cuMemAlloc(&address, size), "allocating", error))
        return false;
    CUresult result =
        contents ? driver->cuMemcpyHtoD(address, contents, size) : driver->cuMemsetD8(address, 0, size);
    if (result == CUDA_SUCCESS)
        result = driver->cuCtxSynchronize();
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
    .close = close_device,
    .load_module = load_module,
    .find_kernel = find_kernel,
    .unload_module = unload_module,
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
    .count_algorithms = cuda_count_algorithms,
    .record = cuda_record,
    .replay = cuda_replay,
    .forget = cuda_forget,
    .mark = cuda_mark,
    .await = cuda_await,
    .drain = cuda_drain,
    .start_timer = cuda_start_timer,
    .elapsed_ms = cuda_elapsed_ms,
};

// It takes the card's primary context, because cuBLAS and cuDNN go through CUDA's runtime API, which uses
// that one.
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

// These Turing cards report sm_75, but emulate the tensor instructions, and cuBLAS is very slow on them
// unless it is told to be pedantic. The race finds that out for any that the list lacks.
static bool lacks_tensor_cores(const CudaCard *card) {
    static const char *const NAMES[] = {"GTX 16", "MX450", "MX550", "T400",  "T500",
                                        "T550",   "T600",  "T1000", "T1200", "T2000"};
    for (int i = 0; i < COUNT_OF(NAMES) && card->capability == 75; i++)
        if (strstr(card->name, NAMES[i]))
            return true;
    return false;
}

static CandidateRules candidates_of(const CudaCard *card) {
    CandidateRules rules = {.offered = ONLY(CANDIDATE_GRAPHS) | ONLY(CANDIDATE_ONE_PASS) |
                                       ONLY(CANDIDATE_FUSED_TOWER) | ONLY(CANDIDATE_WHOLE_WAVES) |
                                       ONLY(CANDIDATE_TIMED_ALGORITHMS)};
    if (card->capability >= 53)
        rules.offered |= ONLY(CANDIDATE_FP16) | ONLY(CANDIDATE_HALF_SUMS);
    if (card->capability >= 53 && card->capability != 61) // GTX 10xx cards are slow at fp16.
        rules.plain |= ONLY(CANDIDATE_FP16);
    if (card->capability == 75)
        rules.offered |= ONLY(CANDIDATE_PEDANTIC);
    if (lacks_tensor_cores(card))
        rules.plain |= ONLY(CANDIDATE_PEDANTIC);
    if (card->capability >= 75 && !lacks_tensor_cores(card))
        rules.offered |= ONLY(CANDIDATE_TENSOR_ATTENTION) | ONLY(CANDIDATE_INT8);
    if (card->capability >= 80)
        rules.offered |= ONLY(CANDIDATE_OWN_PRODUCT) | ONLY(CANDIDATE_OWN_INT8);
    return rules;
}

static CacheKey identity_of(const CudaDevice *device) {
    size_t versions[] = {(size_t)device->driver.version, device->toolkit.cublas.cublasLtGetVersion(), 0};
#ifdef HAVE_CUDNN
    versions[2] = device->convolver ? convolver_version(device->convolver) : 0;
#endif
    CacheKey key = cuda_kernel_key(&device->toolkit.nvrtc, device->card.capability);
    cache_key_add_text(&key, device->card.name);
    cache_key_add(&key, versions, sizeof versions);
    return key;
}

static void describe(CudaDevice *device) {
    const CudaCard *card = &device->card;
    Device *base = &device->base;
    base->identity = identity_of(device);
    base->candidates = candidates_of(card);
    base->fuses_epilogue = true;
    base->max_threads = 1024;
    // A product's tiles have 128 or 256 rows, which is 2 or 4 positions. So this size gives each
    // multiprocessor a whole number of tiles.
    base->batch_size = CLAMP(2 * card->multiprocessors, 32, MAX_BATCH);
    base->stream_count = 2;
    text_append(base->name, sizeof base->name, "%s", card->name);
}

Device *cuda_device_open(const BackendConfig *config, bool uses_cudnn, Error *error) {
    CudaDevice *device = calloc(1, sizeof *device);
    if (!device) {
        error_set(error, "out of memory");
        return NULL;
    }
    device->base = (Device){.ops = &CUDA_OPS};
    char folders[PATH_SIZE];
    toolkit_folders(config->keys, folders);
    bool uses_winograd = !uses_cudnn;
    bool ok = (!uses_cudnn || keys_flag(config->keys, "custom_winograd", &uses_winograd, error)) &&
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
