// Matrix products by cuBLASLt, with sums in fp32 whatever the storage.
//
// cuBLAS counts by columns, and so sees each of our matrices transposed: D is our output, A the weights
// (transposed back) and B our input. That is the form that tensor cores are fastest on.
#include "backends/cuda/state.h"

enum { A, B, D, OPERANDS };

typedef struct Description {
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t layouts[OPERANDS];
    cublasLtMatmulPreference_t preference;
} Description;

// The calls below go on only while `status` is success.
#define TRY(call) (status = status ? status : api->call)
#define SET(function, object, attribute, value) TRY(function(object, attribute, &(value), sizeof(value)))

static cublasStatus_t describe_operands(const Cublas *api, const GpuProduct *p, bool is_half,
                                        Description *d) {
    const int heights[OPERANDS] = {p->inputs, p->inputs, p->outputs};
    const int widths[OPERANDS] = {p->outputs, p->rows, p->rows};
    const int32_t matrices = p->matrices;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int i = 0; i < OPERANDS; i++) {
        const int64_t stride = (int64_t)heights[i] * widths[i];
        TRY(cublasLtMatrixLayoutCreate(&d->layouts[i], is_half ? CUDA_R_16F : CUDA_R_32F,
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

static cublasStatus_t describe_operation(const Cublas *api, const Epilogue *fused, Description *d) {
    const int32_t transposed = CUBLAS_OP_T;
    const bool has_relu = fused->activation == ACTIVATION_RELU;
    const uint32_t epilogue = fused->bias.address
                                  ? (has_relu ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS)
                                  : (has_relu ? CUBLASLT_EPILOGUE_RELU : CUBLASLT_EPILOGUE_DEFAULT);
    cublasStatus_t status = api->cublasLtMatmulDescCreate(&d->operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    SET(cublasLtMatmulDescSetAttribute, d->operation, CUBLASLT_MATMUL_DESC_TRANSA, transposed);
    SET(cublasLtMatmulDescSetAttribute, d->operation, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (fused->bias.address)
        SET(cublasLtMatmulDescSetAttribute, d->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
            fused->bias.address);
    return status;
}

static cublasStatus_t describe_preference(const Cublas *api, Description *d) {
    const uint64_t workspace = WORKSPACE_BYTES;
    const uint32_t alignment = 32; // Of an offset of 16 halves. cuBLASLt would assume 256.
    const uint32_t reduction = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE; // Partial sums stay in fp32 too.
    cublasStatus_t status = api->cublasLtMatmulPreferenceCreate(&d->preference);
    SET(cublasLtMatmulPreferenceSetAttribute, d->preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
        workspace);
    SET(cublasLtMatmulPreferenceSetAttribute, d->preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
        reduction);
    SET(cublasLtMatmulPreferenceSetAttribute, d->preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        alignment);
    SET(cublasLtMatmulPreferenceSetAttribute, d->preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
        alignment);
    SET(cublasLtMatmulPreferenceSetAttribute, d->preference, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES,
        alignment);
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

static cublasStatus_t run(Stream *stream, const GpuProduct *p, const Epilogue *fused) {
    const CudaDevice *device = device_of(stream);
    const CudaStream *self = (CudaStream *)stream;
    const Cublas *api = &device->toolkit.cublas;
    const float alpha = 1;
    const float beta = fused->skip >= 0 ? 1 : 0;
    Description d = {0};
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    cublasStatus_t status = describe_operands(api, p, device->base.is_half, &d);
    status = status ? status : describe_operation(api, fused, &d);
    status = status ? status : describe_preference(api, &d);
    TRY(cublasLtMatmulAlgoGetHeuristic(device->cublas, d.operation, d.layouts[A], d.layouts[B], d.layouts[D],
                                       d.layouts[D], d.preference, 1, &best, &found));
    status = status || found ? status : CUBLAS_STATUS_NOT_SUPPORTED;
    TRY(cublasLtMatmul(device->cublas, d.operation, &alpha, device_pointer(p->weights.address), d.layouts[A],
                       activations_at(stream, p->in), d.layouts[B], &beta,
                       activations_at(stream, fused->skip >= 0 ? fused->skip : p->out), d.layouts[D],
                       activations_at(stream, p->out), d.layouts[D], &best.algo,
                       device_pointer(self->workspace), WORKSPACE_BYTES, self->handle));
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
        status = run(stream, product, &(Epilogue){.skip = -1});
    stream->failed = status != CUBLAS_STATUS_SUCCESS;
    if (stream->failed)
        error_set(&stream->error, "cuBLAS fails on a %dx%dx%d product: %s", product->rows, product->inputs,
                  product->outputs, device_of(stream)->toolkit.cublas.cublasLtGetStatusString(status));
}
