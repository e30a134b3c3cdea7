// cuBLASLt: D = epilogue(alpha op(A) op(B) + beta C), on matrices that are stored by columns.
#include <cublasLt.h>

#include "standin.h"

typedef struct Layout {
    bool is_half;
    size_t rows, columns, leading;
    int32_t batches;
    int64_t stride;
} Layout;

typedef struct Operation {
    int32_t transposes[2];
    uint32_t epilogue;
    CUdeviceptr bias;
} Operation;

typedef struct Preference {
    uint64_t workspace;
    uint32_t alignments[4], reduction;
} Preference;

typedef struct Matmul {
    Operation operation;
    Layout layouts[4];
    char *matrices[4];
    const void *bias;
    float alpha, beta;
} Matmul;

enum { A, B, C, D };

#define SET_IF(wanted, member)                                                                               \
    if (attr == (wanted)) {                                                                                  \
        REQUIRE(sizeInBytes == sizeof(member));                                                              \
        memcpy(&(member), buf, sizeInBytes);                                                                 \
        return CUBLAS_STATUS_SUCCESS;                                                                        \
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
    REQUIRE(computeType == CUBLAS_COMPUTE_32F && scaleType == CUDA_R_32F);
    Operation *operation = standin_new(sizeof *operation);
    *operation = (Operation){{CUBLAS_OP_N, CUBLAS_OP_N}, CUBLASLT_EPILOGUE_DEFAULT, 0};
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
    REQUIRE((type == CUDA_R_16F || type == CUDA_R_32F) && ld >= (int64_t)rows);
    Layout *layout = standin_new(sizeof *layout);
    *layout = (Layout){type == CUDA_R_16F, rows, cols, (size_t)ld, 1, 0};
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
    *preference = (Preference){0, {256, 256, 256, 256}, CUBLASLT_REDUCTION_SCHEME_MASK};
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
    *returnAlgoCount = ((Operation *)operationDesc)->epilogue == CUBLASLT_EPILOGUE_DEFAULT ||
                       !standin_setting("STANDIN_PLAIN", 0);
    memcpy(&heuristicResultsArray[0].algo, preference, sizeof(Preference));
    return CUBLAS_STATUS_SUCCESS;
}

// op(A)'s rows, or op(B)'s columns, each as a run of floats.
static float *gather_lines(const Matmul *call, int which, size_t batch, size_t lines, size_t depth) {
    const Layout *layout = &call->layouts[which];
    const bool line_is_column = (call->operation.transposes[which] == CUBLAS_OP_T) == (which == A);
    float *gathered = calloc(lines * depth + 1, sizeof *gathered);
    REQUIRE(gathered && layout->rows == (line_is_column ? depth : lines) &&
            layout->columns == (line_is_column ? lines : depth));
    for (size_t line = 0; line < lines; line++) {
        for (size_t k = 0; k < depth; k++) {
            const size_t at = line_is_column ? line * layout->leading + k : k * layout->leading + line;
            gathered[line * depth + k] =
                standin_load(call->matrices[which], batch * (size_t)layout->stride + at, layout->is_half);
        }
    }
    return gathered;
}

static void run_matmul(const void *arguments) {
    const Matmul *call = arguments;
    const Layout *c = &call->layouts[C];
    const Layout *d = &call->layouts[D];
    const size_t depth =
        call->operation.transposes[A] == CUBLAS_OP_T ? call->layouts[A].rows : call->layouts[A].columns;
    for (size_t batch = 0; batch < (size_t)d->batches; batch++) {
        float *rows = gather_lines(call, A, batch, d->rows, depth);
        float *columns = gather_lines(call, B, batch, d->columns, depth);
        for (size_t j = 0; j < d->columns; j++) {
            for (size_t i = 0; i < d->rows; i++) {
                float value = call->alpha * standin_dot(rows + i * depth, columns + j * depth, depth);
                if (call->beta != 0)
                    value +=
                        call->beta * standin_load(call->matrices[C],
                                                  batch * (size_t)c->stride + j * c->leading + i, c->is_half);
                value += call->bias ? standin_load(call->bias, i, d->is_half) : 0;
                value = call->operation.epilogue & CUBLASLT_EPILOGUE_RELU && value < 0 ? 0 : value;
                standin_store(call->matrices[D], batch * (size_t)d->stride + j * d->leading + i, d->is_half,
                              value);
            }
        }
        free(rows);
        free(columns);
    }
}

static size_t bytes_of(const Layout *l) {
    return ((size_t)(l->batches - 1) * (size_t)l->stride + (l->columns - 1) * l->leading + l->rows) *
           (l->is_half ? 2 : 4);
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void *alpha,
                              const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
                              cublasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                              cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace, size_t workspace_size,
                              cudaStream_t stream) {
    Matmul call = {*(Operation *)operation,
                   {*(Layout *)a_layout, *(Layout *)b_layout, *(Layout *)c_layout, *(Layout *)d_layout},
                   .alpha = *(const float *)alpha,
                   .beta = *(const float *)beta};
    const uintptr_t addresses[] = {(uintptr_t)a, (uintptr_t)b, (uintptr_t)c, (uintptr_t)d};
    const Layout *out = &call.layouts[D];
    Preference promised;
    memcpy(&promised, algorithm, sizeof promised);
    REQUIRE(*(int *)handle == standin_card() && workspace_size >= promised.workspace &&
            (uintptr_t)workspace % 256 == 0);
    REQUIRE(standin_memory((uintptr_t)workspace, workspace_size));
    for (int i = A; i <= D; i++) {
        const size_t size = bytes_of(&call.layouts[i]);
        const bool is_apart =
            addresses[i] + size <= addresses[D] || addresses[D] + bytes_of(out) <= addresses[i];
        REQUIRE(is_apart || (i >= C && addresses[i] == addresses[D]));
        REQUIRE(addresses[i] % promised.alignments[i] == 0 && call.layouts[i].is_half == out->is_half &&
                call.layouts[i].batches == out->batches);
        call.matrices[i] = standin_memory(addresses[i], size);
    }
    if (call.operation.epilogue & CUBLASLT_EPILOGUE_BIAS)
        call.bias = standin_memory(call.operation.bias, out->rows * (out->is_half ? 2 : 4));
    call.alpha *= standin_setting("STANDIN_WRONG", 0) >= (out->is_half ? 16 : 32) ? 0.7F : 1;
    standin_enqueue(stream, run_matmul, &call, sizeof call);
    return CUBLAS_STATUS_SUCCESS;
}
