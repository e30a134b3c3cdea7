// The CPU's kernels, as one table for each instruction set. Their algorithms are in kernels/.
// Arrays are channels last, need no alignment, and may have any size.
#pragma once

#include "backends/math/winograd.h"
#include "net/planes.h"
#include "simd/isa.h"

// A kernel may read, but never uses, this many floats past the end of a matrix product's `weights`.
enum { KERNEL_SLACK = 64 };

// out = f(bias + skip + in * weights). Strides are in floats, and bias and skip may be NULL.
typedef struct Product {
    int rows, inputs, outputs;
    const float *in, *weights, *bias, *skip;
    float *out;
    ptrdiff_t in_stride, skip_stride, out_stride;
    // The weight from input i to output o is at (o / panel) * panel_stride + i * weight_stride + o % panel.
    ptrdiff_t weight_stride, panel_stride;
    Activation activation;
} Product;

// The last steps of an op: out = f(... + bias + skip). Whether each may be NULL is up to the kernel.
typedef struct Finish {
    const float *bias, *skip;
    float *out;
    Activation activation;
} Finish;

// Unless it takes a number of rows, a kernel works on one position. net.h defines the ops.
typedef struct Kernels {
    int panel; // The outputs in one panel of packed weights; 0 for all of them.
    void (*product)(const Product *product);

    // From a board [64, channels] to 36 matrices [4, channels] that are `stride` apart, and back.
    void (*winograd_in)(const float *board, int channels, float *points, ptrdiff_t stride);
    void (*winograd_out)(const float *points, ptrdiff_t stride, int channels, Finish finish);

    void (*planes)(const InputPlanes *planes, const float *weights, int window, int channels, Finish finish);
    void (*board)(const InputPlanes *planes, const float *weights, int outputs, Finish finish);
    void (*pool)(const float *in, int channels, float *out);
    void (*excite)(const float *in, const float *excitation, int channels, Finish finish);
    void (*norm)(const float *in, int rows, int channels, const float *gammas, float epsilon, Finish finish);
    void (*gate)(const float *in, const float *factors, int count, Finish finish);
    void (*activate)(float *values, ptrdiff_t count, Activation activation);

    // In place, on each row of a [64, 64] matrix.
    void (*softmax)(float *logits);
    float (*dot)(const float *a, const float *b, int count);
} Kernels;

// The instruction set must be supported.
const Kernels *kernels_for(Isa isa);
