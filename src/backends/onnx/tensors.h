// From requests to a model's input tensors, and from its output tensors to results.
#pragma once

#include "backends/backend.h"
#include "net/ceres.h"

// The host's memory for each of a model's tensors, by OnnxRole. It is NULL for a role that the model lacks.
typedef struct HostTensors {
    void *at[ONNX_ROLE_COUNT];
} HostTensors;

// `row` is the position's place in the tensors. `ceres` matters only for a model of that kind.
void tensors_write_request(const HostTensors *tensors, const OnnxModel *model, const CeresSettings *ceres,
                           int row, const EvalRequest *request);
void tensors_read_result(const HostTensors *tensors, const OnnxModel *model, const CeresSettings *ceres,
                         int row, const EvalRequest *request, EvalResult *result);
