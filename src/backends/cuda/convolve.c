// 3x3 convolutions by cuDNN 9, channels last.
#include <cudnn.h>
#include <stdlib.h>

#include "backends/cuda/state.h"

// clang-format off
#define CUDNN_FUNCTIONS(X) \
    X(cudnnGetVersion) X(cudnnGetCudartVersion) X(cudnnGetErrorString) X(cudnnCreate) X(cudnnDestroy) \
    X(cudnnSetStream) X(cudnnCreateTensorDescriptor) X(cudnnSetTensor4dDescriptor) \
    X(cudnnDestroyTensorDescriptor) X(cudnnCreateFilterDescriptor) X(cudnnSetFilter4dDescriptor) \
    X(cudnnDestroyFilterDescriptor) X(cudnnCreateConvolutionDescriptor) X(cudnnSetConvolution2dDescriptor) \
    X(cudnnSetConvolutionMathType) X(cudnnDestroyConvolutionDescriptor) X(cudnnCreateActivationDescriptor) \
    X(cudnnSetActivationDescriptor) X(cudnnDestroyActivationDescriptor) \
    X(cudnnGetConvolutionForwardWorkspaceSize) X(cudnnConvolutionForward) \
    X(cudnnConvolutionBiasActivationForward)
// clang-format on

enum { INPUT, OUTPUT, BIAS, TENSORS };

// A call reads the descriptors before it returns, so one set serves all streams.
struct Convolver {
    CUDNN_FUNCTIONS(LIBRARY_MEMBER)
    cudnnTensorDescriptor_t tensors[TENSORS];
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t convolution;
    cudnnActivationDescriptor_t activation;
};

// Makes the call only while `status` is success, so that after a series of them it holds the first failure.
#define TRY(call) (status = status ? status : api->call)

static bool check(const Convolver *api, cudnnStatus_t status, Error *error) {
    return status == CUDNN_STATUS_SUCCESS ||
           FAIL(error, "cuDNN fails with %s; the cuda backend does without it",
                api->cudnnGetErrorString(status));
}

// cuDNN's main library only forwards calls to its parts. It opens them by name alone, so it may get those of
// another version, and it ends the process if one is missing. So we open them first, from our folders. The
// main library exports a version check for each part that it has, which tells us whether to look for that
// part.
static bool load_cudnn_parts(const char *main_file, const char *folders, Error *error) {
    static const struct {
        const char *file, *check;
    } PARTS[] = {
        {BY_SYSTEM("libcudnn_graph.so.9", "cudnn_graph64_9.dll"), "cudnnGraphVersionCheck"},
        {BY_SYSTEM("libcudnn_ops.so.9", "cudnn_ops64_9.dll"), "cudnnOpsVersionCheck"},
        {BY_SYSTEM("libcudnn_cnn.so.9", "cudnn_cnn64_9.dll"), "cudnnCnnVersionCheck"},
    };
    for (int i = 0; i < COUNT_OF(PARTS); i++) {
        void *unused = NULL;
        const bool has_part =
            toolkit_load_file(main_file, folders, &(LibrarySymbol){PARTS[i].check, &unused}, 1, error);
        if (has_part && !toolkit_load_file(PARTS[i].file, folders, NULL, 0, error))
            return false;
    }
    return true;
}

static bool load_cudnn(Convolver *api, const char *folders, Error *error) {
    const char *file = BY_SYSTEM("libcudnn.so.9", "cudnn64_9.dll");
    const LibrarySymbol symbols[] = {CUDNN_FUNCTIONS(LIBRARY_SYMBOL)};
    if (!toolkit_load_file(file, folders, symbols, COUNT_OF(symbols), error) ||
        !load_cudnn_parts(file, folders, error)) {
        error_prefix(error, "cuDNN is missing; install cuDNN 9, or use the cuda backend");
        return false;
    }
    // It may be built for another version of CUDA than the one that we use.
    toolkit_preload((int)(api->cudnnGetCudartVersion() / 1000), folders);
    return true;
}

void convolver_survey(KeyList keys, Notifier lines) {
    char folders[PATH_SIZE];
    Convolver api;
    Error error;
    toolkit_folders(keys, folders);
    if (load_cudnn(&api, folders, &error))
        notify(lines, "cuDNN: version %zu, for CUDA %zu", api.cudnnGetVersion(),
               api.cudnnGetCudartVersion() / 1000);
    else
        notify(lines, "cuDNN: %s", error.message);
}

bool convolver_open(CudaDevice *device, const char *folders, Error *error) {
    Convolver *api = device->convolver = calloc(1, sizeof *api);
    if (!api)
        return FAIL(error, "out of memory");
    if (!load_cudnn(api, folders, error))
        return false;
    const int needed = (int)(api->cudnnGetCudartVersion() / 1000);
    if (needed > device->driver.version / 1000)
        return FAIL(error,
                    "this cuDNN is for CUDA %d, which the NVIDIA driver does not run; update the driver, or "
                    "use the cuda backend",
                    needed);
    cudnnStatus_t status = api->cudnnCreateFilterDescriptor(&api->filter);
    for (int i = 0; i < TENSORS; i++)
        TRY(cudnnCreateTensorDescriptor(&api->tensors[i]));
    TRY(cudnnCreateConvolutionDescriptor(&api->convolution));
    TRY(cudnnCreateActivationDescriptor(&api->activation));
    return check(api, status, error);
}

void convolver_close(Convolver *convolver) {
    if (!convolver)
        return;
    for (int i = 0; i < TENSORS; i++)
        if (convolver->tensors[i])
            convolver->cudnnDestroyTensorDescriptor(convolver->tensors[i]);
    if (convolver->filter)
        convolver->cudnnDestroyFilterDescriptor(convolver->filter);
    if (convolver->convolution)
        convolver->cudnnDestroyConvolutionDescriptor(convolver->convolution);
    if (convolver->activation)
        convolver->cudnnDestroyActivationDescriptor(convolver->activation);
    free(convolver);
}

size_t convolver_version(const Convolver *convolver) {
    return convolver->cudnnGetVersion();
}

bool convolver_open_stream(CudaStream *stream, Error *error) {
    const Convolver *api = device_of(&stream->base)->convolver;
    cudnnHandle_t handle = NULL;
    cudnnStatus_t status = api->cudnnCreate(&handle);
    stream->convolver_state = status ? NULL : handle;
    TRY(cudnnSetStream(handle, stream->handle));
    return check(api, status, error);
}

void convolver_close_stream(CudaStream *stream) {
    if (stream->convolver_state)
        device_of(&stream->base)->convolver->cudnnDestroy(stream->convolver_state);
}

static cudnnStatus_t describe(const Convolver *api, const GpuProduct *p, bool has_relu) {
    const bool is_half = p->type != PRODUCT_FP32;
    const cudnnDataType_t type = is_half ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;
    const int positions = p->rows / SQUARES;
    cudnnStatus_t status = api->cudnnSetTensor4dDescriptor(api->tensors[INPUT], CUDNN_TENSOR_NHWC, type,
                                                           positions, p->inputs, 8, 8);
    TRY(cudnnSetTensor4dDescriptor(api->tensors[OUTPUT], CUDNN_TENSOR_NHWC, type, positions, p->outputs, 8,
                                   8));
    TRY(cudnnSetTensor4dDescriptor(api->tensors[BIAS], CUDNN_TENSOR_NHWC, type, 1, p->outputs, 1, 1));
    TRY(cudnnSetFilter4dDescriptor(api->filter, type, CUDNN_TENSOR_NHWC, p->outputs, p->inputs, 3, 3));
    TRY(cudnnSetConvolution2dDescriptor(api->convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
    // By default cuDNN would round fp32 to TF32.
    TRY(cudnnSetConvolutionMathType(api->convolution,
                                    is_half && !p->is_pedantic ? CUDNN_TENSOR_OP_MATH : CUDNN_FMA_MATH));
    TRY(cudnnSetActivationDescriptor(api->activation,
                                     has_relu ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_IDENTITY,
                                     CUDNN_PROPAGATE_NAN, 0));
    return status;
}

// The convolution with its bias, skip and activation. cuDNN allows only this algorithm when there is no
// activation.
static cudnnStatus_t convolve_fused(Stream *stream, const GpuProduct *p, const Epilogue *epilogue) {
    const cudnnConvolutionFwdAlgo_t algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
    const Convolver *api = device_of(stream)->convolver;
    const CudaStream *self = (CudaStream *)stream;
    const float one = 1;
    const float skip_factor = epilogue->skip.address ? 1 : 0;
    size_t needed = 0;
    cudnnStatus_t status = api->cudnnGetConvolutionForwardWorkspaceSize(
        self->convolver_state, api->tensors[INPUT], api->filter, api->convolution, api->tensors[OUTPUT],
        algorithm, &needed);
    if (status == CUDNN_STATUS_SUCCESS && needed > WORKSPACE_BYTES)
        status = CUDNN_STATUS_NOT_SUPPORTED;
    TRY(cudnnConvolutionBiasActivationForward(
        self->convolver_state, &one, api->tensors[INPUT], device_pointer(p->in.address), api->filter,
        device_pointer(p->weights.address), api->convolution, algorithm, device_pointer(self->workspace),
        WORKSPACE_BYTES, &skip_factor, api->tensors[OUTPUT],
        device_pointer(epilogue->skip.address ? epilogue->skip.address : p->out.address), api->tensors[BIAS],
        device_pointer(epilogue->bias.address), api->activation, api->tensors[OUTPUT],
        device_pointer(p->out.address)));
    return status;
}

// The convolution alone, for shapes that cuDNN cannot fuse. This algorithm needs next to no workspace.
static cudnnStatus_t convolve_plainly(Stream *stream, const GpuProduct *p) {
    const Convolver *api = device_of(stream)->convolver;
    const CudaStream *self = (CudaStream *)stream;
    const float one = 1;
    const float zero = 0;
    return api->cudnnConvolutionForward(
        self->convolver_state, &one, api->tensors[INPUT], device_pointer(p->in.address), api->filter,
        device_pointer(p->weights.address), api->convolution, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM,
        device_pointer(self->workspace), WORKSPACE_BYTES, &zero, api->tensors[OUTPUT],
        device_pointer(p->out.address));
}

void cuda_convolve(Stream *stream, const GpuProduct *product, Epilogue *epilogue) {
    if (stream->failed)
        return;
    const Convolver *api = device_of(stream)->convolver;
    cudnnStatus_t status = describe(api, product, epilogue->activation == ACTIVATION_RELU);
    if (status == CUDNN_STATUS_SUCCESS)
        status = convolve_fused(stream, product, epilogue);
    if (status == CUDNN_STATUS_SUCCESS)
        *epilogue = epilogue_after_fusing(epilogue);
    else if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED)
        status = convolve_plainly(stream, product);
    stream->failed = !check(api, status, &stream->error);
}
