// Matrix products by cuBLASLt.
//
// cuBLAS counts by columns, and so sees each of our matrices transposed: D is our output, A the weights
// (transposed back) and B our input. That is the form that tensor cores are fastest on, and the only one for
// int8.
#include "backends/cuda/state.h"

enum { A, B, D, OPERANDS };

// The library suggests algorithms, the likeliest first. One beyond this many is seldom the fastest.
enum { MAX_ALGORITHMS = 8 };

// The factors alpha and beta have the type of the sums.
typedef union Factor {
    float real;
    uint16_t half;
    int32_t integer;
} Factor;

static const struct {
    cudaDataType_t inputs, output, sums;
    cublasComputeType_t usual, pedantic;
    Factor one;
} TYPES[] = {
    [PRODUCT_FP32] =
        {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_PEDANTIC, {.real = 1}},
    [PRODUCT_FP16] =
        {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_PEDANTIC, {.real = 1}},
    [PRODUCT_FP16_SUMS] = {CUDA_R_16F,
                           CUDA_R_16F,
                           CUDA_R_16F,
                           CUBLAS_COMPUTE_16F,
                           CUBLAS_COMPUTE_16F_PEDANTIC,
                           {.half = 0x3c00}},
    [PRODUCT_INT8] =
        {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC, {.integer = 1}},
};

typedef struct Description {
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t layouts[OPERANDS];
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t algorithms[MAX_ALGORITHMS];
    int algorithm_count;
} Description;

// Makes the call only while `status` is success, so that after a series of them it holds the first failure.
#define TRY(call) (status = status ? status : api->call)
#define SET(function, object, attribute, value) TRY(function(object, attribute, &(value), sizeof(value)))

static cublasStatus_t describe_operands(const Cublas *api, const GpuProduct *p, Description *d) {
    const int heights[OPERANDS] = {p->inputs, p->inputs, p->outputs};
    const int widths[OPERANDS] = {p->outputs, p->rows, p->rows};
    const int32_t matrices = p->matrices;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int i = 0; i < OPERANDS; i++) {
        const int64_t stride = (int64_t)heights[i] * widths[i];
        TRY(cublasLtMatrixLayoutCreate(&d->layouts[i], i == D ? TYPES[p->type].output : TYPES[p->type].inputs,
                                       (uint64_t)heights[i], (uint64_t)widths[i], heights[i]));
        if (matrices > 1) {
            SET(cublasLtMatrixLayoutSetAttribute, d->layouts[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                matrices);
            SET(cublasLtMatrixLayoutSetAttribute, d->layouts[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                stride);
        }
    }
    return status;
}

static cublasLtEpilogue_t epilogue_code(const Epilogue *fused) {
    const bool has_relu = fused->activation == ACTIVATION_RELU;
    if (fused->bias.address)
        return has_relu ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS;
    return has_relu ? CUBLASLT_EPILOGUE_RELU : CUBLASLT_EPILOGUE_DEFAULT;
}

static cublasStatus_t describe_operation(const Cublas *api, const GpuProduct *p, const Epilogue *fused,
                                         Description *d) {
    const int32_t transposed = CUBLAS_OP_T;
    const uint32_t epilogue = epilogue_code(fused);
    const cublasComputeType_t mode = p->is_pedantic ? TYPES[p->type].pedantic : TYPES[p->type].usual;
    cublasStatus_t status = api->cublasLtMatmulDescCreate(&d->operation, mode, TYPES[p->type].sums);
    SET(cublasLtMatmulDescSetAttribute, d->operation, CUBLASLT_MATMUL_DESC_TRANSA, transposed);
    SET(cublasLtMatmulDescSetAttribute, d->operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (fused->bias.address)
        SET(cublasLtMatmulDescSetAttribute, d->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
            fused->bias.address);
    return status;
}

static cublasStatus_t describe_preference(const Cublas *api, Description *d) {
    const uint64_t workspace = WORKSPACE_BYTES;
    const uint32_t reduction = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE; // Partial sums keep the sums' type.
    cublasStatus_t status = api->cublasLtMatmulPreferenceCreate(&d->preference);
    SET(cublasLtMatmulPreferenceSetAttribute, d->preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
        workspace);
    SET(cublasLtMatmulPreferenceSetAttribute, d->preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
        reduction);
    return status;
}

static void forget(const Cublas *api, const Description *d) {
    if (d->preference)
        api->cublasLtMatmulPreferenceDestroy(d->preference);
    if (d->operation)
        api->cublasLtMatmulDescDestroy(d->operation);
    for (int i = 0; i < OPERANDS; i++)
        if (d->layouts[i])
            api->cublasLtMatrixLayoutDestroy(d->layouts[i]);
}

// Call forget() even after a failure.
static cublasStatus_t describe(const CudaDevice *device, const GpuProduct *p, const Epilogue *fused,
                               int wanted, Description *d) {
    const Cublas *api = &device->toolkit.cublas;
    *d = (Description){0};
    cublasStatus_t status = describe_operands(api, p, d);
    if (status == CUBLAS_STATUS_SUCCESS)
        status = describe_operation(api, p, fused, d);
    if (status == CUBLAS_STATUS_SUCCESS)
        status = describe_preference(api, d);
    TRY(cublasLtMatmulAlgoGetHeuristic(device->cublas, d->operation, d->layouts[A], d->layouts[B],
                                       d->layouts[D], d->layouts[D], d->preference, wanted, d->algorithms,
                                       &d->algorithm_count));
    if (status == CUBLAS_STATUS_SUCCESS && !d->algorithm_count)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    return status;
}

int cuda_count_algorithms(Stream *stream, const GpuProduct *product, const Epilogue *epilogue) {
    Description d;
    const cublasStatus_t status = describe(device_of(stream), product, epilogue, MAX_ALGORITHMS, &d);
    forget(&device_of(stream)->toolkit.cublas, &d);
    return status ? 0 : d.algorithm_count;
}

static cublasStatus_t run(Stream *stream, const GpuProduct *p, const Epilogue *fused) {
    const CudaDevice *device = device_of(stream);
    const CudaStream *self = (CudaStream *)stream;
    const Cublas *api = &device->toolkit.cublas;
    const Factor alpha = TYPES[p->type].one;
    const Factor beta = fused->skip.address ? alpha : (Factor){0};
    Description d;
    cublasStatus_t status = describe(device, p, fused, p->algorithm ? MAX_ALGORITHMS : 1, &d);
    const int algorithm = p->algorithm < d.algorithm_count ? p->algorithm : 0;
    TRY(cublasLtMatmul(device->cublas, d.operation, &alpha, device_pointer(p->weights.address), d.layouts[A],
                       device_pointer(p->in.address), d.layouts[B], &beta,
                       device_pointer(fused->skip.address ? fused->skip.address : p->out.address),
                       d.layouts[D], device_pointer(p->out.address), d.layouts[D],
                       &d.algorithms[algorithm].algo, device_pointer(self->workspace), WORKSPACE_BYTES,
                       self->handle));
    forget(api, &d);
    return status;
}

void cuda_multiply(Stream *stream, const GpuProduct *product, Epilogue *epilogue) {
    if (stream->failed)
        return;
    cublasStatus_t status = run(stream, product, epilogue);
    if (status == CUBLAS_STATUS_SUCCESS)
        *epilogue = epilogue_after_fusing(epilogue);
    else if (status == CUBLAS_STATUS_NOT_SUPPORTED) // Not every shape has a fused kernel.
        status = run(stream, product, &(Epilogue){0});
    stream->failed = status != CUBLAS_STATUS_SUCCESS;
    if (stream->failed)
        error_set(&stream->error, "cuBLAS fails on a %dx%dx%d product: %s", product->rows, product->inputs,
                  product->outputs, device_of(stream)->toolkit.cublas.cublasLtGetStatusString(status));
}
