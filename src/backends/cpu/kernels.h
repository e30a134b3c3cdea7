// The CPU's kernels, as one table for each instruction set. Their algorithms are in kernels/.
// Arrays are channels last, need no alignment, and may have any size.
#pragma once

#include "backends/math/winograd.h"
#include "net/planes.h"
#include "simd/isa.h"

// A kernel may read, but never uses, this many floats past the end of a matrix product's `weights`.
enum { KERNEL_SLACK = 64 };

// The number format that a matrix product computes in. To narrow is to convert from fp32 to one of the
// others. Inputs and weights come in 32-bit words that hold 1, 2, 2 or 4 numbers, and outputs are always
// floats. A word is typed as a float, whatever it holds.
typedef enum { FORMAT_FP32, FORMAT_BF16, FORMAT_INT16, FORMAT_INT8, FORMAT_COUNT } Format;

static inline int numbers_per_word(Format format) {
    if (format == FORMAT_FP32)
        return 1;
    if (format == FORMAT_INT8)
        return 4;
    return 2;
}

static inline bool is_integer(Format format) {
    return format >= FORMAT_INT16;
}

// The words from one narrowed row to the next. It leaves room to write whole vectors.
static inline int narrow_stride(Format format, int inputs) {
    return round_up(inputs, 16) / numbers_per_word(format);
}

// No sum of int16 products can overflow 32 bits: each row of inputs and each column of weights is scaled to a
// Euclidean length, such that the product of the two lengths is below 2^31, and that bounds their dot
// product. In a convolution the inputs get the larger length, because after Winograd's transform they seldom
// come near it.
enum {
    INT16_LIMIT = 32760,
    DENSE_LENGTH = 45000,
    WINOGRAD_INPUT_LENGTH = 90000,
    WINOGRAD_WEIGHT_LENGTH = 22500,
};

// A row's numbers are scale * integer + zero. Only int8 has a zero.
typedef struct RowScale {
    float scale, zero;
} RowScale;

// out = f(bias + skip + in * weights). Strides are in words, and bias and skip may be NULL.
typedef struct Product {
    int rows, inputs, outputs; // `inputs` counts words.
    const float *in, *weights, *bias, *skip;
    float *out;
    ptrdiff_t in_stride, skip_stride, out_stride;
    // The word from input i to output o is at (o / panel) * panel_stride + i * weight_stride + o % panel.
    ptrdiff_t weight_stride, panel_stride;
    Activation activation;
    // For the integer formats, with one number for each output, padded to whole panels: what an integer
    // weight of 1 stands for, and for int8 the sum of the integer weights.
    const float *weight_scales, *weight_sums;
    const RowScale *row_scales; // NULL leaves the rows' scales to the caller.
} Product;

// The last steps of an op: out = f(... + bias + skip). Whether each may be NULL is up to the kernel.
typedef struct Finish {
    const float *bias, *skip;
    float *out;
    Activation activation;
} Finish;

// The kernels that depend on the format.
typedef struct FormatKernels {
    void (*product)(const Product *product);
    // From rows of floats, back to back, to rows of words that are narrow_stride() apart. Not for fp32.
    void (*narrow)(const float *in, int rows, int inputs, float *words, RowScale *scales);
    int int8_weight_limit; // The largest weight, if the format is int8.
} FormatKernels;

// Unless it takes a number of rows, a kernel works on one position. net.h defines the ops.
typedef struct Kernels {
    int panel; // The outputs in one panel of packed weights; 0 for all of them.
    FormatKernels formats[FORMAT_COUNT];
    float speeds[FORMAT_COUNT]; // How fast the products are, with fp32 as 1. 0 if the format is not offered.

    // From a board [64, channels] to 36 matrices [4, channels] that are `stride` apart, and back. In int16
    // the rows are narrow_stride() apart, and the result is the `scale` to give to winograd_out(). An input
    // of 1 at point p then stands for scale * winograd_gain(p).
    float (*winograd_in)(const float *board, int channels, Format format, float *points, ptrdiff_t stride);
    void (*winograd_out)(const float *points, ptrdiff_t stride, int channels, float scale, Finish finish);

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

// The largest factor by which Winograd's input transform can enlarge a board's numbers at that point.
static inline float winograd_gain(int point) {
    const float a = WINOGRAD_NEAR;
    const float b = WINOGRAD_FAR;
    const float end = (1 + a * a) * (1 + b * b);
    const float near = (1 + a) * (1 + b * b);
    const float far = (1 + b) * (1 + a * a);
    const float by_line[6] = {end, near, near, far, far, end};
    return by_line[point / 6] * by_line[point % 6];
}

// The instruction set must be supported.
Kernels kernels_for(Isa isa);

const char *format_name(Format format);
