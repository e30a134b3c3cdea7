// cuBLASLt: D = epilogue(alpha op(A) op(B) + beta C), on matrices that are stored by columns.
#include <cublasLt.h>

#include "standin.h"

typedef struct Layout {
    cudaDataType type;
    size_t rows, columns, leading;
    int32_t batches;
    int64_t stride;
} Layout;

typedef struct Operation {
    int32_t transposes[2];
    uint32_t epilogue;
    CUdeviceptr bias;
    cudaDataType sums;
    bool is_pedantic;
} Operation;

typedef struct Preference {
    uint64_t workspace;
    uint32_t alignments[4], reduction;
    int place; // In an algorithm, that in the list.
} Preference;

typedef struct Matmul {
    Operation operation;
    Layout layouts[4];
    void *matrices[4];
    const void *bias;
    float alpha, beta;
    int algorithm;
} Matmul;

enum { A, B, C, D };

#define SET_IF(wanted, member)                                                                               \
    if (attr == (wanted)) {                                                                                  \
        REQUIRE(sizeInBytes == sizeof(member));                                                              \
        memcpy(&(member), buf, sizeInBytes);                                                                 \
        return CUBLAS_STATUS_SUCCESS;                                                                        \
    }

// The library's first choice is not its fastest.
static const double ALGORITHM_COSTS[] = {1, 1.2, 0.6};

static size_t size_of(cudaDataType type) {
    if (type == CUDA_R_32F || type == CUDA_R_32I)
        return 4;
    return type == CUDA_R_16F ? 2 : type == CUDA_R_8I;
}

static float load(const void *array, size_t index, cudaDataType type) {
    if (type == CUDA_R_8I)
        return ((const int8_t *)array)[index];
    if (type == CUDA_R_32I)
        return (float)((const int32_t *)array)[index];
    return standin_load(array, index, type == CUDA_R_16F);
}

size_t cublasLtGetVersion(void) {
    return 130000;
}

static cublasStatus_t destroy(void *object) {
    standin_delete(object);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
    int *card = standin_new(sizeof *card);
    *card = standin_card();
    *lightHandle = (cublasLtHandle_t)card;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
    return destroy(lightHandle);
}

const char *cublasLtGetStatusString(cublasStatus_t status) {
    return status == CUBLAS_STATUS_NOT_SUPPORTED ? "the requested functionality is not supported"
                                                 : "invalid value";
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc, cublasComputeType_t computeType,
                                        cudaDataType_t scaleType) {
    const cublasComputeType_t usual = scaleType == CUDA_R_32F   ? CUBLAS_COMPUTE_32F
                                      : scaleType == CUDA_R_16F ? CUBLAS_COMPUTE_16F
                                                                : CUBLAS_COMPUTE_32I;
    const bool is_pedantic = computeType == usual + 1;
    REQUIRE((computeType == usual || is_pedantic) &&
            (usual != CUBLAS_COMPUTE_32I || scaleType == CUDA_R_32I));
    Operation *operation = standin_new(sizeof *operation);
    *operation =
        (Operation){{CUBLAS_OP_N, CUBLAS_OP_N}, CUBLASLT_EPILOGUE_DEFAULT, 0, scaleType, is_pedantic};
    *matmulDesc = (cublasLtMatmulDesc_t)operation;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes) {
    Operation *operation = (Operation *)matmulDesc;
    SET_IF(CUBLASLT_MATMUL_DESC_TRANSA, operation->transposes[A])
    SET_IF(CUBLASLT_MATMUL_DESC_TRANSB, operation->transposes[B])
    SET_IF(CUBLASLT_MATMUL_DESC_EPILOGUE, operation->epilogue)
    SET_IF(CUBLASLT_MATMUL_DESC_BIAS_POINTER, operation->bias)
    return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc) {
    return destroy(matmulDesc);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type, uint64_t rows,
                                          uint64_t cols, int64_t ld) {
    REQUIRE(size_of(type) && ld >= (int64_t)rows);
    Layout *layout = standin_new(sizeof *layout);
    *layout = (Layout){type, rows, cols, (size_t)ld, 1, 0};
    *matLayout = (cublasLtMatrixLayout_t)layout;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t matLayout,
                                                cublasLtMatrixLayoutAttribute_t attr, const void *buf,
                                                size_t sizeInBytes) {
    Layout *layout = (Layout *)matLayout;
    SET_IF(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, layout->batches)
    SET_IF(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, layout->stride)
    return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout) {
    return destroy(matLayout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref) {
    Preference *preference = standin_new(sizeof *preference);
    *preference = (Preference){0, {256, 256, 256, 256}, CUBLASLT_REDUCTION_SCHEME_MASK, 0};
    *pref = (cublasLtMatmulPreference_t)preference;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes) {
    Preference *preference = (Preference *)pref;
    SET_IF(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, preference->workspace)
    SET_IF(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, preference->reduction)
    SET_IF(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, preference->alignments[A])
    SET_IF(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, preference->alignments[B])
    SET_IF(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, preference->alignments[C])
    SET_IF(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, preference->alignments[D])
    return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t pref) {
    return destroy(pref);
}

// The algorithm that it gives needs all that the preference has promised.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t lightHandle,
                                              cublasLtMatmulDesc_t operationDesc,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int requestedAlgoCount,
                                              cublasLtMatmulHeuristicResult_t heuristicResultsArray[],
                                              int *returnAlgoCount) {
    REQUIRE(lightHandle && Adesc && Bdesc && Cdesc && Ddesc && requestedAlgoCount > 0);
    const bool is_supported = ((Operation *)operationDesc)->epilogue == CUBLASLT_EPILOGUE_DEFAULT ||
                              !standin_setting("STANDIN_PLAIN", 0);
    *returnAlgoCount = is_supported ? MIN(requestedAlgoCount, COUNT_OF(ALGORITHM_COSTS)) : 0;
    Preference algorithm = *(Preference *)preference;
    for (; algorithm.place < *returnAlgoCount; algorithm.place++)
        memcpy(&heuristicResultsArray[algorithm.place].algo, &algorithm, sizeof algorithm);
    return CUBLAS_STATUS_SUCCESS;
}

// Reads `count` elements that lie `step` apart.
static void load_run(const void *array, cudaDataType type, size_t first, size_t step, size_t count,
                     float *to) {
    for (size_t i = 0; i < count; i++)
        to[i] = load(array, first + i * step, type);
}

// op(A) or op(B), which must have that shape, in floats and by columns that lie `leading` apart.
static float *gather(const Matmul *call, int which, size_t batch, size_t rows, size_t columns,
                     size_t leading) {
    const Layout *layout = &call->layouts[which];
    const bool is_transposed = call->operation.transposes[which] == CUBLAS_OP_T;
    float *gathered = calloc(columns * leading + 1, sizeof *gathered);
    REQUIRE(gathered && layout->rows == (is_transposed ? columns : rows) &&
            layout->columns == (is_transposed ? rows : columns));
    const size_t column_step = is_transposed ? 1 : layout->leading;
    const size_t row_step = is_transposed ? layout->leading : 1;
    for (size_t j = 0; j < columns; j++)
        load_run(call->matrices[which], layout->type, batch * (size_t)layout->stride + j * column_step,
                 row_step, rows, gathered + j * leading);
    return gathered;
}

// Turns column `j` of the product into that of D.
static void finish_column(const Matmul *call, size_t batch, size_t j, float *values) {
    const Layout c = call->layouts[C];
    const Layout d = call->layouts[D];
    const float alpha = call->alpha;
    for (size_t i = 0; i < d.rows; i++)
        values[i] *= alpha;
    for (size_t i = 0; call->beta != 0 && i < d.rows; i++)
        values[i] +=
            call->beta * load(call->matrices[C], batch * (size_t)c.stride + j * c.leading + i, c.type);
    for (size_t i = 0; call->bias && i < d.rows; i++)
        values[i] += load(call->bias, i, d.type);
    for (size_t i = 0; call->operation.epilogue & CUBLASLT_EPILOGUE_RELU && i < d.rows; i++)
        values[i] = values[i] < 0 ? 0 : values[i];
    void *out = call->matrices[D];
    const size_t first = batch * (size_t)d.stride + j * d.leading;
    for (size_t i = 0; i < d.rows; i++) {
        if (d.type == CUDA_R_32I)
            ((int32_t *)out)[first + i] = (int32_t)values[i];
        else
            standin_store(out, first + i, d.type == CUDA_R_16F, values[i]);
    }
}

static void spend_time(const Matmul *call, size_t depth) {
    const Layout *d = &call->layouts[D];
    const cudaDataType type = call->layouts[A].type;
    double cost = (double)d->batches * (double)(d->rows * d->columns * depth * size_of(type)) / 50000;
    if (call->operation.sums == CUDA_R_16F)
        cost /= 2;
    if (type == CUDA_R_16F && call->operation.is_pedantic)
        cost *= 2;
    else if (type == CUDA_R_16F && standin_setting("STANDIN_NO_TENSOR", 0))
        cost *= 50;
    standin_spend(cost * ALGORITHM_COSTS[call->algorithm]);
}

static void run_matmul(const void *arguments) {
    const Matmul *call = arguments;
    const Layout *d = &call->layouts[D];
    const size_t depth =
        call->operation.transposes[A] == CUBLAS_OP_T ? call->layouts[A].rows : call->layouts[A].columns;
    const bool is_wrong =
        standin_has_fault("large", "cublas") && (long)d->columns > standin_setting("STANDIN_LARGE", 16);
    const size_t padded = standin_padded(d->rows);
    float *values = calloc(padded, sizeof *values);
    REQUIRE(values);
    for (size_t batch = 0; batch < (size_t)d->batches; batch++) {
        float *a = gather(call, A, batch, d->rows, depth, padded);
        float *b = gather(call, B, batch, depth, d->columns, depth);
        for (size_t j = 0; j < d->columns; j++) {
            standin_multiply(a, padded, depth, b + j * depth, call->operation.sums == CUDA_R_16F, values);
            if (is_wrong)
                memset(values, 0, padded * sizeof *values);
            finish_column(call, batch, j, values);
        }
        free(a);
        free(b);
    }
    free(values);
    spend_time(call, depth);
}

static size_t bytes_of(const Layout *l) {
    return ((size_t)(l->batches - 1) * (size_t)l->stride + (l->columns - 1) * l->leading + l->rows) *
           size_of(l->type);
}

// By the table and the rules for integers in the documentation of cublasLtMatmul().
static void require_known_types(const Matmul *call) {
    const Operation *operation = &call->operation;
    const Layout *l = call->layouts;
    REQUIRE(l[A].type == l[B].type && l[C].type == l[D].type);
    if (l[A].type != CUDA_R_8I) {
        REQUIRE(l[A].type == l[D].type && (operation->sums == CUDA_R_32F || operation->sums == l[D].type));
        return;
    }
    REQUIRE(operation->sums == CUDA_R_32I && l[D].type == CUDA_R_32I);
    REQUIRE(operation->epilogue == CUBLASLT_EPILOGUE_DEFAULT);
    REQUIRE(operation->transposes[A] == CUBLAS_OP_T && operation->transposes[B] == CUBLAS_OP_N);
    REQUIRE((l[A].leading | l[B].leading | l[D].leading | l[A].rows | l[D].rows) % 4 == 0);
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha,
                              const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
                              cublasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                              cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_size,
                              cudaStream_t stream) {
    Matmul call = {*(Operation *)operation,
                   {*(Layout *)a_layout, *(Layout *)b_layout, *(Layout *)c_layout, *(Layout *)d_layout},
                   .alpha = load(alpha, 0, ((Operation *)operation)->sums),
                   .beta = load(beta, 0, ((Operation *)operation)->sums)};
    const uintptr_t addresses[] = {(uintptr_t)a, (uintptr_t)b, (uintptr_t)c, (uintptr_t)d};
    const Layout *out = &call.layouts[D];
    Preference promised;
    memcpy(&promised, algorithm, sizeof promised);
    REQUIRE(*(int *)handle == standin_card() && workspace_size >= promised.workspace &&
            (uintptr_t)workspace % 256 == 0);
    REQUIRE(standin_memory((uintptr_t)workspace, workspace_size));
    require_known_types(&call);
    for (int i = A; i <= D; i++) {
        const size_t size = bytes_of(&call.layouts[i]);
        const bool is_apart =
            addresses[i] + size <= addresses[D] || addresses[D] + bytes_of(out) <= addresses[i];
        REQUIRE(is_apart || (i >= C && addresses[i] == addresses[D]));
        REQUIRE(addresses[i] % promised.alignments[i] == 0 && call.layouts[i].batches == out->batches);
        call.matrices[i] = standin_memory(addresses[i], size);
    }
    if (call.operation.epilogue & CUBLASLT_EPILOGUE_BIAS)
        call.bias = standin_memory(call.operation.bias, out->rows * size_of(out->type));
    call.alpha *= standin_setting("STANDIN_WRONG", 0) >= (out->type == CUDA_R_32F ? 32 : 16) ? 0.7F : 1;
    call.algorithm = promised.place;
    standin_launch(stream, call.operation.is_pedantic ? "pedantic_cublas" : "cublas", run_matmul, &call,
                   sizeof call);
    return CUBLAS_STATUS_SUCCESS;
}
