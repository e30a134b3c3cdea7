#include "backends/onnx/tensors.h"

#include "base/half.h"

static void *row_of(const HostTensors *tensors, const OnnxModel *model, OnnxRole role, int row) {
    const OnnxPort *port = &model->ports[role];
    return (char *)tensors->at[role] + (ptrdiff_t)row * port->size * onnx_type_size(port->type);
}

static void write_planes(const InputPlanes *planes, OnnxType type, void *row) {
    if (type == ONNX_FLOAT32) {
        planes_to_floats(planes, row);
        return;
    }
    memset(row, 0, (size_t)INPUT_PLANES * SQUARES * (size_t)onnx_type_size(type));
    for (ptrdiff_t plane = 0; plane < INPUT_PLANES; plane++) {
        const float value = plane == CLOCK_PLANE ? planes->clock : 1;
        Bitboard squares = planes->squares[plane];
        const uint16_t narrow = type == ONNX_FLOAT16 ? half_from_float(value) : bfloat_from_float(value);
        while (squares)
            ((uint16_t *)row)[plane * SQUARES + pop_square(&squares)] = narrow;
    }
}

void tensors_write_request(const HostTensors *tensors, const OnnxModel *model, const CeresSettings *ceres,
                           int row, const EvalRequest *request) {
    const OnnxType type = model->ports[ONNX_INPUT].type;
    void *input = row_of(tensors, model, ONNX_INPUT, row);
    if (model->kind == ONNX_KIND_LC0)
        write_planes(&request->planes, type, input);
    else if (type == ONNX_UINT8)
        ceres_write_bytes(&request->planes, ceres, input);
    else if (type == ONNX_FLOAT16)
        ceres_write_halves(&request->planes, ceres, input);
    else
        ceres_write_floats(&request->planes, ceres, input);
}

static float element(const void *row, OnnxType type, int index) {
    if (type == ONNX_FLOAT32)
        return ((const float *)row)[index];
    const uint16_t narrow = ((const uint16_t *)row)[index];
    return type == ONNX_FLOAT16 ? float_from_half(narrow) : float_from_bfloat(narrow);
}

// A position's outputs other than the policy, by OnnxRole. Those that the model lacks are zero.
typedef struct SmallOutputs {
    float at[ONNX_ROLE_COUNT][3];
} SmallOutputs;

static void read_ceres(const OnnxModel *model, const CeresSettings *ceres, const SmallOutputs *small,
                       EvalResult *result) {
    const CeresOutputs outputs = {
        .value = small->at[ONNX_WDL],
        .value2 = onnx_has(model, ONNX_SECOND_WDL) ? small->at[ONNX_SECOND_WDL] : NULL,
        .mlh = onnx_has(model, ONNX_MOVES_LEFT) ? small->at[ONNX_MOVES_LEFT] : NULL,
        .unc = onnx_has(model, ONNX_ERROR) ? small->at[ONNX_ERROR] : NULL,
    };
    const CeresResult found = ceres_result(outputs, ceres);
    result->wl = found.wl;
    result->d = found.d;
    result->m = found.m;
    result->error = found.error;
}

static void read_lc0(const OnnxModel *model, const SmallOutputs *small, EvalResult *result) {
    const float *wdl = small->at[ONNX_WDL];
    if (!onnx_has(model, ONNX_WDL)) {
        result->wl = small->at[ONNX_VALUE][0];
        result->d = 0;
    } else if (model->has_wdl_logits) {
        eval_set_value(result, wdl, 3);
    } else {
        result->wl = wdl[0] - wdl[2];
        result->d = wdl[1];
    }
    result->m = small->at[ONNX_MOVES_LEFT][0];
    result->error = small->at[ONNX_ERROR][0];
}

void tensors_read_result(const HostTensors *tensors, const OnnxModel *model, const CeresSettings *ceres,
                         int row, const EvalRequest *request, EvalResult *result) {
    const void *policy = row_of(tensors, model, ONNX_POLICY, row);
    for (int i = 0; i < request->move_count; i++)
        result->logits[i] = element(policy, model->ports[ONNX_POLICY].type, request->policy_indices[i]);
    SmallOutputs small = {0};
    for (OnnxRole role = ONNX_POLICY + 1; role < ONNX_ROLE_COUNT; role++)
        for (int i = 0; onnx_has(model, role) && i < MIN(model->ports[role].size, 3); i++)
            small.at[role][i] = element(row_of(tensors, model, role, row), model->ports[role].type, i);
    if (model->kind == ONNX_KIND_CERES)
        read_ceres(model, ceres, &small, result);
    else
        read_lc0(model, &small, result);
}
