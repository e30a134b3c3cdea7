// The CPU's kernels, as one table for each instruction set. Their algorithms are in kernels/.
// Arrays are channels last, need no alignment, and may have any size.
#pragma once

#include "backends/math/winograd.h"
#include "net/planes.h"
#include "simd/isa.h"

// A kernel may read, but never uses, this many floats past the end of a matrix product's `weights`.
enum { KERNEL_SLACK = 64 };

// The floats of a cache line, and of the widest vector.
enum { LINE = 16 };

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

// In a narrow format a row is padded with zeros to whole runs. A run is the two or four lines of inputs that
// make one line of words: word i has number i of each line. Which numbers share a word does not matter to a
// dot product, and these take no shuffle to put together.
enum { INT16_RUN = 2 * LINE, INT8_RUN = 4 * LINE };

// SHORT_SUM_WORDS are the words that one 16-bit sum takes in, where there are such (kernels/int8.h).
enum { MAX_INT8_INPUTS = 8192, SHORT_SUM_WORDS = 8 };

// The words that a row of inputs takes.
static inline int row_words(Format format, int inputs) {
    return format == FORMAT_FP32 ? inputs : divide_up(inputs, numbers_per_word(format) * LINE) * LINE;
}

// No sum of int16 products can overflow 32 bits: each row of inputs and each column of weights is scaled to a
// Euclidean length, such that the product of the two lengths is below 2^31, and that bounds their dot
// product. A dense layer's inputs get a length that bounds each number too. In a convolution the inputs get
// the larger length, because after Winograd's transform they seldom come near it.
enum {
    INT16_LIMIT = 32760,
    DENSE_INPUT_LENGTH = INT16_LIMIT,
    DENSE_WEIGHT_LENGTH = 62000,
    WINOGRAD_INPUT_LENGTH = 90000,
    WINOGRAD_WEIGHT_LENGTH = 22500,
};

// What int8 does to a layer's inputs before it rounds them: each becomes input * factor + shift. The weights
// undo that. Both arrays are padded with zeros to whole runs.
typedef struct Balance {
    float *factors, *shifts;
} Balance;

// out = f(bias + skip + in * weights). Strides are in words, and bias and skip may be NULL.
typedef struct Product {
    int rows, inputs, outputs; // `inputs` counts words.
    const float *in, *weights, *bias, *skip;
    float *out;
    ptrdiff_t in_stride, skip_stride, out_stride;
    // The word from input i to output o is at (o / panel) * panel_stride + i * weight_stride + o % panel.
    // int8 has further rows among those, as kernels/int8.h says.
    ptrdiff_t weight_stride, panel_stride;
    Activation activation;
    // For the integer formats, with one number for each output, padded to whole panels: what an integer
    // weight of 1 stands for, and for int8 the term that undoes the balance's shifts.
    const float *weight_scales, *offsets;
    const float *row_scales; // What an integer input of 1 stands for. NULL leaves that to the caller.
} Product;

// One panel of weights on its way to a narrower format. Each array has `width` numbers in a row.
typedef struct PanelPacking {
    const float *from; // A row for each input, in fp32.
    int inputs, width;
    float length;    // For int16: the Euclidean length of a column, in steps.
    Balance balance; // For int8, as is `scratch`, which has PACKING_SCRATCH floats.
    float *scratch;
    float *words, *scales, *offsets; // The results. Product says which formats have the last two.
} PanelPacking;

enum { PACKING_SCRATCH = MAX_INT8_INPUTS * LINE };

// The last steps of an op: out = f(... + bias + skip). Whether each may be NULL is up to the kernel.
typedef struct Finish {
    const float *bias, *skip;
    float *out;
    Activation activation;
} Finish;

// One head of OP_ATTENTION. `queries` points at its first channel, in a position's [64, Q then K then V].
typedef struct AttentionHead {
    const float *queries, *logit_bias; // The bias may be NULL.
    int depth, channels;               // Of one head, and of all together.
    float *out;
    float *scratch; // head_scratch() floats.
} AttentionHead;

enum { MAX_INT16_HEAD_DEPTH = 256 };

static inline size_t head_scratch(int depth) {
    return SQUARES * (size_t)(2 * SQUARES + 2 * round_up(depth, 2 * LINE)) + KERNEL_SLACK;
}

// A board in Winograd's form: a matrix for each of the 36 points, with a row of channels for each of the 4
// tiles. The strides are in words.
typedef struct Points {
    float *start;
    ptrdiff_t stride, row_stride;
} Points;

// The numbers of channels for which a convolution's kernels have copies with constant sizes.
static inline bool is_small_width(ptrdiff_t channels) {
    return channels == 32 || channels == 64 || channels == 128;
}

// Runs the statement with `constant` as that width, if it is a small one.
#define FOR_SMALL_WIDTH(constant, width, ...)                                                                \
    do {                                                                                                     \
        if ((width) == 32) {                                                                                 \
            const int constant = 32;                                                                         \
            __VA_ARGS__;                                                                                     \
        } else if ((width) == 64) {                                                                          \
            const int constant = 64;                                                                         \
            __VA_ARGS__;                                                                                     \
        } else if ((width) == 128) {                                                                         \
            const int constant = 128;                                                                        \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)

// The same for any width, which otherwise is no constant.
#define FOR_ANY_WIDTH(name, width, ...)                                                                      \
    do {                                                                                                     \
        FOR_SMALL_WIDTH(name, width, __VA_ARGS__);                                                           \
        if (!is_small_width(width)) {                                                                        \
            const int name = (width);                                                                        \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)

// The kernels that depend on the format.
typedef struct FormatKernels {
    void (*product)(const Product *product);
    // From rows of floats, back to back, to rows of words, with a scale for
    // each. This and pack() are not for fp32.
    void (*narrow)(const float *in, int rows, int inputs, Balance balance, float *words, float *scales);
    void (*pack)(const PanelPacking *panel);
    // Only for fp32, and for int16 at an even depth of at most MAX_INT16_HEAD_DEPTH.
    void (*attend)(const AttentionHead *head);
    // Only for int16: all the products of a convolution whose inputs and outputs both have the small width
    // `points.row_stride`. `weights` are a Matrix's words. Each point's outputs replace the point before it.
    void (*multiply_points)(const float *weights, Points points, int rows);
    bool has_short_sums; // For int8: see kernels/int8.h.
} FormatKernels;

// Unless it takes a number of rows, a kernel works on one position. net.h defines the ops.
typedef struct Kernels {
    int panel; // The outputs in one panel of packed weights; 0 for all of them.
    FormatKernels formats[FORMAT_COUNT];
    float speeds[FORMAT_COUNT]; // How fast the products are, with fp32 as 1. 0 if the format is not offered.

    // From a board [64, channels] to its points, and back. In int16 the
    // result is the `scale` to give to winograd_out(). An input of 1 at point p then stands for
    // scale * winograd_gain(p).
    float (*winograd_in)(const float *board, int channels, Format format, Points points);
    void (*winograd_out)(Points points, int channels, float scale, Finish finish);

    void (*planes)(const InputPlanes *planes, const float *weights, int window, int channels, Finish finish);
    void (*board)(const InputPlanes *planes, const float *weights, int outputs, Finish finish);
    void (*pool)(const float *in, int channels, float *out);
    void (*excite)(const float *in, const float *excitation, int channels, Finish finish);
    void (*norm)(const float *in, int rows, int channels, const float *gammas, float epsilon, Finish finish);
    void (*gate)(const float *in, const float *factors, int count, Finish finish);
    void (*activate)(float *values, ptrdiff_t count, Activation activation);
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
