#include "backends/cpu/matrix.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "backends/math/winograd_filter.h"
#include "base/half.h"

enum { MAX_PANEL = 64, LINE = 16 };

static size_t width_of(const Matrix *matrix) {
    return (size_t)round_up(matrix->outputs, matrix->panel);
}

static size_t depth_of(const Matrix *matrix) {
    return (size_t)divide_up(matrix->inputs, numbers_per_word(matrix->format));
}

// The words before the weights: a scale for each output, and in int8 a sum for each too.
static size_t header_of(const Matrix *matrix) {
    if (matrix->format == FORMAT_INT8)
        return 2 * width_of(matrix);
    if (matrix->format == FORMAT_INT16)
        return width_of(matrix);
    return 0;
}

static size_t stride_of(const Matrix *matrix) {
    return header_of(matrix) + depth_of(matrix) * width_of(matrix);
}

static size_t in_lines(size_t words) {
    return (words + LINE - 1) / LINE * LINE;
}

Matrix matrix_layout_as(const Matrix *full, Format format) {
    Matrix matrix = {format, full->count, full->inputs, full->outputs, full->panel, 0, NULL};
    matrix.size = in_lines((size_t)matrix.count * stride_of(&matrix));
    return matrix;
}

Matrix matrix_layout(const Kernels *kernels, const Tensor *tensor) {
    if (tensor->kind == TENSOR_PLAIN)
        return (Matrix){.size = in_lines(tensor->count)};
    const Matrix shape = {.count = tensor->kind == TENSOR_FILTER ? WINOGRAD_POINTS : 1,
                          .inputs = tensor->inputs,
                          .outputs = tensor->outputs,
                          .panel = kernels->panel ? kernels->panel : tensor->outputs};
    return matrix_layout_as(&shape, FORMAT_FP32);
}

// Transposes one panel, a cache line of inputs at a time: the tensor's rows would otherwise evict each other
// from the cache.
static void pack_panel(const Matrix *matrix, const Tensor *tensor, size_t first) {
    const size_t inputs = (size_t)matrix->inputs;
    const size_t panel = (size_t)matrix->panel;
    const size_t stride = stride_of(matrix);
    float *out = matrix->words + first * inputs;
    for (size_t band = 0; band < inputs; band += LINE) {
        for (size_t lane = 0; lane < MIN(panel, (size_t)matrix->outputs - first); lane++) {
            const size_t row = (first + lane) * inputs;
            for (size_t i = band; i < MIN(band + LINE, inputs) && matrix->count == 1; i++)
                out[i * panel + lane] = tensor->data[row + i];
            for (size_t i = band; i < MIN(band + LINE, inputs) && matrix->count > 1; i++)
                winograd_filter(tensor->data + 9 * (row + i), out + i * panel + lane, stride);
        }
    }
}

void matrix_pack(const Matrix *matrix, const Tensor *tensor) {
    if (!matrix->count && tensor->count)
        memcpy(matrix->words, tensor->data, tensor->count * sizeof(float));
    for (int first = 0; matrix->count && first < matrix->outputs; first += matrix->panel)
        pack_panel(matrix, tensor, (size_t)first);
}

static void scale_panel(const Matrix *matrix, const float *from, float limit, float *scales) {
    const float length = matrix->count > 1 ? WINOGRAD_WEIGHT_LENGTH : DENSE_LENGTH;
    float peaks[MAX_PANEL] = {0};
    float sums[MAX_PANEL] = {0};
    for (int i = 0; i < matrix->inputs; i++, from += matrix->panel) {
        for (int lane = 0; lane < matrix->panel; lane++) {
            const float square = from[lane] * from[lane];
            peaks[lane] = MAX(peaks[lane], square);
            sums[lane] += square;
        }
    }
    for (int lane = 0; lane < matrix->panel; lane++) {
        const float by_length = matrix->format == FORMAT_INT16 ? sqrtf(sums[lane]) / length : 0;
        scales[lane] = fmaxf(fmaxf(sqrtf(peaks[lane]) / limit, by_length), 1e-18F);
    }
}

// `scales` is NULL for bf16, and `sums` unless it is int8.
static void narrow_panel(const Matrix *matrix, const float *from, const float *scales, float *sums,
                         float *to) {
    const float rounder = 0x1.8p23F; // Adding it leaves the nearest integer in a float's low bits.
    const int per_word = numbers_per_word(matrix->format);
    const int bits = 32 / per_word;
    float factors[MAX_PANEL];
    for (int lane = 0; lane < matrix->panel && scales; lane++)
        factors[lane] = 1 / scales[lane];
    for (int first = 0; first < matrix->inputs; first += per_word, to += matrix->panel) {
        uint32_t words[MAX_PANEL] = {0};
        for (int field = 0; field < MIN(per_word, matrix->inputs - first); field++, from += matrix->panel) {
            for (int lane = 0; lane < matrix->panel && !scales; lane++)
                words[lane] |= (bits_of_float(from[lane]) + 0x8000) >> 16 << (16 * field);
            for (int lane = 0; lane < matrix->panel && scales; lane++)
                words[lane] |= (bits_of_float(from[lane] * factors[lane] + rounder) & ((1U << bits) - 1))
                               << (bits * field);
            for (int lane = 0; lane < matrix->panel && sums; lane++)
                sums[lane] += (float)(int8_t)(words[lane] >> (8 * field));
        }
        memcpy(to, words, (size_t)matrix->panel * sizeof *words);
    }
}

void matrix_narrow(const Matrix *matrix, const Matrix *full, const Kernels *kernels) {
    assert(matrix->words);
    const float limit =
        matrix->format == FORMAT_INT8 ? (float)kernels->formats[FORMAT_INT8].int8_weight_limit : INT16_LIMIT;
    const size_t width = width_of(matrix);
    for (int index = 0; index < matrix->count; index++) {
        float *header = matrix->words + (size_t)index * stride_of(matrix);
        for (size_t first = 0; first < width; first += (size_t)matrix->panel) {
            const float *from = full->words + (size_t)index * stride_of(full) + first * depth_of(full);
            float *scales = is_integer(matrix->format) ? header + first : NULL;
            if (is_integer(matrix->format))
                scale_panel(matrix, from, limit, scales);
            narrow_panel(matrix, from, scales, matrix->format == FORMAT_INT8 ? header + width + first : NULL,
                         header + header_of(matrix) + first * depth_of(matrix));
        }
        for (size_t o = 0; o < width && matrix->count > 1; o++)
            header[o] *= winograd_gain(index);
    }
}

// Winograd's transforms enlarge rounding errors, and only int16 has enough bits for that. The limit on the
// inputs keeps an int8 sum within 32 bits.
bool matrix_takes(const Matrix *matrix, Format format) {
    return format == FORMAT_FP32 || (matrix->count && matrix->inputs >= 16 && matrix->inputs <= 1 << 16 &&
                                     matrix->outputs >= 16 && (matrix->count == 1 || format == FORMAT_INT16));
}

Product matrix_product(const Matrix *matrix, int index, int rows) {
    const float *header = matrix->words + (size_t)index * stride_of(matrix);
    const int depth = (int)depth_of(matrix);
    return (Product){
        .rows = rows,
        .inputs = depth,
        .outputs = matrix->outputs,
        .weights = header + header_of(matrix),
        .in_stride = matrix->format == FORMAT_FP32 ? depth : narrow_stride(matrix->format, matrix->inputs),
        .skip_stride = matrix->outputs,
        .out_stride = matrix->outputs,
        .weight_stride = matrix->panel,
        .panel_stride = (ptrdiff_t)matrix->panel * depth,
        .weight_scales = header,
        .weight_sums = header + width_of(matrix)};
}
