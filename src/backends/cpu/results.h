// The last op of each of the net's heads, which writes into the EvalResult.
#pragma once

#include "backends/backend.h"
#include "backends/cpu/program.h"

// `in` is the position's part of the op's input.
void write_result(const Kernels *kernels, const NetOp *op, const float *weights, const float *bias,
                  const float *in, const EvalRequest *request, EvalResult *result);
