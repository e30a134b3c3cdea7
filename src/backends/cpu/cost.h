// Estimates of the time that the ops take. They do not come from a clock, so that a calibration's result is
// the same on every run. The unit is one multiply-add of a large product in fp32.
#pragma once

#include "backends/cpu/program.h"

// For one position. The format counts only for an op that has a product.
double op_cost(const NetOp *op, Format format, const Kernels *kernels);

// Of the whole net, in fp32.
double program_cost(const Program *program);
