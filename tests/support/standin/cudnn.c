// cuDNN's forward convolution: y = f(alpha1 conv(x) + alpha2 z + bias), with a stride of one.
#include <cudnn.h>

#include "standin.h"

// A filter has its outputs for n.
typedef struct Array {
    bool is_half, is_channels_last;
    int n, c, h, w;
} Array;

struct cudnnContext {
    CUstream stream;
};

struct cudnnTensorStruct {
    Array array;
};

struct cudnnFilterStruct {
    Array array;
};

struct cudnnConvolutionStruct {
    int pad_h, pad_w;
    bool is_flipped, may_round;
};

struct cudnnActivationStruct {
    cudnnActivationMode_t mode;
};

enum { X, W, Z, BIAS, Y, OPERANDS };

typedef struct Convolution {
    Array arrays[OPERANDS];
    void *data[OPERANDS]; // The bias may be NULL.
    struct cudnnConvolutionStruct settings;
    float alpha, z_factor;
    bool has_relu;
} Convolution;

#define LIFE_CYCLE(create, destroy, Type)                                                                    \
    cudnnStatus_t create(Type *object) { /* NOLINT(bugprone-macro-parentheses) */                            \
        *object = standin_new(sizeof **object);                                                              \
        return CUDNN_STATUS_SUCCESS;                                                                         \
    }                                                                                                        \
    cudnnStatus_t destroy(Type object) {                                                                     \
        standin_delete(object);                                                                              \
        return CUDNN_STATUS_SUCCESS;                                                                         \
    }

LIFE_CYCLE(cudnnCreate, cudnnDestroy, cudnnHandle_t)
LIFE_CYCLE(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor, cudnnTensorDescriptor_t)
LIFE_CYCLE(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor, cudnnFilterDescriptor_t)
LIFE_CYCLE(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor, cudnnConvolutionDescriptor_t)
LIFE_CYCLE(cudnnCreateActivationDescriptor, cudnnDestroyActivationDescriptor, cudnnActivationDescriptor_t)

size_t cudnnGetVersion(void) {
    return CUDNN_VERSION;
}

size_t cudnnGetCudartVersion(void) {
    return 13000;
}

const char *cudnnGetErrorString(cudnnStatus_t status) {
    return status == CUDNN_STATUS_BAD_PARAM ? "CUDNN_STATUS_BAD_PARAM" : "CUDNN_STATUS_NOT_SUPPORTED";
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t streamId) {
    handle->stream = streamId;
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t set_array(Array *array, cudnnTensorFormat_t format, cudnnDataType_t type, int n, int c,
                               int h, int w) {
    *array = (Array){type == CUDNN_DATA_HALF, format == CUDNN_TENSOR_NHWC, n, c, h, w};
    return n > 0 && c > 0 && h > 0 && w > 0 && (array->is_half || type == CUDNN_DATA_FLOAT)
               ? CUDNN_STATUS_SUCCESS
               : CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensorDesc, cudnnTensorFormat_t format,
                                         cudnnDataType_t dataType, int n, int c, int h, int w) {
    return set_array(&tensorDesc->array, format, dataType, n, c, h, w);
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filterDesc, cudnnDataType_t dataType,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
    return set_array(&filterDesc->array, format, dataType, k, c, h, w);
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convDesc, int pad_h, int pad_w,
                                              int u, int v, int dilation_h, int dilation_w,
                                              cudnnConvolutionMode_t mode, cudnnDataType_t computeType) {
    REQUIRE(u == 1 && v == 1 && dilation_h == 1 && dilation_w == 1 && computeType == CUDNN_DATA_FLOAT);
    *convDesc = (struct cudnnConvolutionStruct){pad_h, pad_w, mode == CUDNN_CONVOLUTION, true};
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convDesc, cudnnMathType_t mathType) {
    convDesc->may_round = mathType != CUDNN_FMA_MATH;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetActivationDescriptor(cudnnActivationDescriptor_t activationDesc,
                                           cudnnActivationMode_t mode, cudnnNanPropagation_t reluNanOpt,
                                           double coef) {
    REQUIRE(reluNanOpt == CUDNN_PROPAGATE_NAN && coef == 0);
    activationDesc->mode = mode;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t handle, cudnnTensorDescriptor_t xDesc,
                                                      cudnnFilterDescriptor_t wDesc,
                                                      cudnnConvolutionDescriptor_t convDesc,
                                                      cudnnTensorDescriptor_t yDesc,
                                                      cudnnConvolutionFwdAlgo_t algo, size_t *sizeInBytes) {
    REQUIRE(handle && xDesc && wDesc && convDesc && yDesc);
    *sizeInBytes = algo == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM ? 0 : 4096;
    return CUDNN_STATUS_SUCCESS;
}

static size_t index_of(const Array *a, int n, int c, int h, int w) {
    return a->is_channels_last ? (((size_t)n * a->h + h) * a->w + w) * a->c + c
                               : (((size_t)n * a->c + c) * a->h + h) * a->w + w;
}

static float element(const Convolution *call, int which, int n, int c, int h, int w) {
    const Array *array = &call->arrays[which];
    const bool is_inside = h >= 0 && h < array->h && w >= 0 && w < array->w;
    return is_inside ? standin_load(call->data[which], index_of(array, n, c, h, w), array->is_half) : 0;
}

// The elements under the filter when its corner is at (h, w), as a run of floats.
static void gather_window(const Convolution *call, int which, int n, int h, int w, float *to) {
    const Array *filter = &call->arrays[W];
    const bool flips = which == W && call->settings.is_flipped;
    for (int i = 0; i < filter->h; i++)
        for (int j = 0; j < filter->w; j++)
            for (int c = 0; c < filter->c; c++)
                *to++ = element(call, which, n, c, flips ? filter->h - 1 - i : h + i,
                                flips ? filter->w - 1 - j : w + j);
}

static void run_convolution(const void *arguments) {
    const Convolution *call = arguments;
    const Array *y = &call->arrays[Y];
    const size_t depth = (size_t)call->arrays[W].c * call->arrays[W].h * call->arrays[W].w;
    const size_t padded = standin_padded((size_t)y->c);
    float *window = calloc(depth + padded + depth * padded, sizeof *window);
    REQUIRE(window);
    float *sums = window + depth;
    float *filters = sums + padded;
    for (int k = 0; k < y->c; k++) {
        gather_window(call, W, k, 0, 0, window);
        for (size_t i = 0; i < depth; i++)
            filters[i * padded + k] = window[i];
    }
    for (int pixel = 0; pixel < y->n * y->h * y->w; pixel++) {
        const int n = pixel / (y->h * y->w);
        const int h = pixel / y->w % y->h;
        const int w = pixel % y->w;
        gather_window(call, X, n, h - call->settings.pad_h, w - call->settings.pad_w, window);
        standin_multiply(filters, padded, depth, window, false, sums);
        for (int k = 0; k < y->c; k++) {
            float value = call->alpha * sums[k];
            value += call->z_factor != 0 ? call->z_factor * element(call, Z, n, k, h, w) : 0;
            value += call->data[BIAS] ? element(call, BIAS, 0, k, 0, 0) : 0;
            standin_store(call->data[Y], index_of(y, n, k, h, w), y->is_half,
                          call->has_relu && value < 0 ? 0 : value);
        }
    }
    free(window);
}

static cudnnStatus_t enqueue(cudnnHandle_t handle, Convolution *call) {
    const Array *a = call->arrays;
    REQUIRE(a[X].c == a[W].c && a[Y].c == a[W].n && a[Y].n == a[X].n && call->data[X] != call->data[Y] &&
            call->data[X] != call->data[Z]);
    REQUIRE(a[Y].h == a[X].h + 2 * call->settings.pad_h - a[W].h + 1 &&
            a[Y].w == a[X].w + 2 * call->settings.pad_w - a[W].w + 1);
    REQUIRE(a[Y].is_half || !call->settings.may_round); // TF32 would not meet the tolerances of fp32.
    for (int i = 0; i < OPERANDS; i++) {
        if (!call->data[i])
            continue;
        REQUIRE(a[i].is_half == a[Y].is_half && (uintptr_t)call->data[i] % 16 == 0);
        call->data[i] = standin_memory((uintptr_t)call->data[i],
                                       (size_t)a[i].n * a[i].c * a[i].h * a[i].w * (a[i].is_half ? 2 : 4));
    }
    standin_launch(handle->stream, "cudnn", run_convolution, call, sizeof *call);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t xDesc,
                                      const void *x, cudnnFilterDescriptor_t wDesc, const void *w,
                                      cudnnConvolutionDescriptor_t convDesc, cudnnConvolutionFwdAlgo_t algo,
                                      void *workSpace, size_t workSpaceSizeInBytes, const void *beta,
                                      cudnnTensorDescriptor_t yDesc, void *y) {
    REQUIRE(algo == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM &&
            standin_memory((uintptr_t)workSpace, workSpaceSizeInBytes));
    return enqueue(handle, &(Convolution){{xDesc->array, wDesc->array, yDesc->array, {0}, yDesc->array},
                                          {(void *)x, (void *)w, y, NULL, y},
                                          *convDesc,
                                          *(const float *)alpha,
                                          *(const float *)beta,
                                          false});
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void *alpha1, cudnnTensorDescriptor_t xDesc, const void *x,
    cudnnFilterDescriptor_t wDesc, const void *w, cudnnConvolutionDescriptor_t convDesc,
    cudnnConvolutionFwdAlgo_t algo, void *workSpace, size_t workSpaceSizeInBytes, const void *alpha2,
    cudnnTensorDescriptor_t zDesc, const void *z, cudnnTensorDescriptor_t biasDesc, const void *bias,
    cudnnActivationDescriptor_t activationDesc, cudnnTensorDescriptor_t yDesc, void *y) {
    const bool has_relu = activationDesc->mode == CUDNN_ACTIVATION_RELU;
    REQUIRE(has_relu || (activationDesc->mode == CUDNN_ACTIVATION_IDENTITY &&
                         algo == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM));
    REQUIRE(bias && z && biasDesc->array.n == 1 && biasDesc->array.c == wDesc->array.n &&
            standin_memory((uintptr_t)workSpace, workSpaceSizeInBytes));
    if (standin_setting("STANDIN_PLAIN", 0))
        return CUDNN_STATUS_NOT_SUPPORTED_SHAPE;
    return enqueue(handle,
                   &(Convolution){{xDesc->array, wDesc->array, zDesc->array, biasDesc->array, yDesc->array},
                                  {(void *)x, (void *)w, (void *)z, (void *)bias, y},
                                  *convDesc,
                                  *(const float *)alpha1,
                                  *(const float *)alpha2,
                                  has_relu});
}
