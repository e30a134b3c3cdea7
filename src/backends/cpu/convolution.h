// A 3x3 convolution on a chunk of positions, in its three phases: each board is transformed to Winograd's
// points, each point's rows go through a product, and each board is transformed back.
#pragma once

#include "backends/cpu/matrix.h"

typedef struct Convolution {
    const Kernels *kernels;
    const Matrix *weights;
    int count;      // Of positions.
    float *scratch; // convolution_scratch() floats, which hold all that is between the phases.
} Convolution;

size_t convolution_scratch(const NetOp *op, int positions);

void convolution_take(const Convolution *self, int position, const float *board);
void convolution_multiply(const Convolution *self);
void convolution_give(const Convolution *self, int position, Finish finish);
