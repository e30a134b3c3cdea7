// The check that an ONNX backend takes before it plays.
#pragma once

#include "backends/gpu/reference.h"
#include "backends/onnx/evaluator.h"

// Whether its results may differ from fp32's by more than rounding does. On a GPU that holds even for a model
// in fp32, since providers use TF32 or fp16 inside it unasked.
bool evaluator_is_reduced(const OnnxEvaluator *evaluator);

// Evaluates the reference's positions in a small batch, and on a GPU also in a full batch of each session,
// which warms that up. The results must be finite, and near the expected ones if the reference has those.
bool evaluator_self_test(OnnxEvaluator *evaluator, const Reference *reference, Error *error);
