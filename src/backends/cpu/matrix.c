#include "backends/cpu/matrix.h"

#include <assert.h>
#include <string.h>

#include "backends/math/winograd_filter.h"
#include "simd/quad.h"

static size_t width_of(const Matrix *matrix) {
    return (size_t)round_up(matrix->outputs, matrix->panel);
}

// The words before the weights: a scale for each output, and in int8 an offset too.
static size_t header_of(const Matrix *matrix) {
    if (matrix->format == FORMAT_INT8)
        return 2 * width_of(matrix);
    if (matrix->format == FORMAT_INT16)
        return width_of(matrix);
    return 0;
}

static size_t stride_of(const Matrix *matrix) {
    return header_of(matrix) + (size_t)matrix->depth * width_of(matrix);
}

static size_t in_lines(size_t words) {
    return (words + LINE - 1) / LINE * LINE;
}

Matrix matrix_layout_as(const Matrix *full, Format format, const Kernels *kernels) {
    Matrix matrix = *full;
    matrix.format = format;
    matrix.words = NULL;
    matrix.depth = row_words(format, matrix.inputs);
    if (format == FORMAT_INT8) // The rows of starting sums.
        matrix.depth += kernels->formats[format].has_short_sums ? matrix.depth / SHORT_SUM_WORDS : 1;
    matrix.size = matrix.count ? in_lines((size_t)matrix.count * stride_of(&matrix)) : 0;
    return matrix;
}

// A narrow layer gets half a panel. In a whole one its weights would use only every other pair of cache
// lines, and so half of the cache.
static int panel_for(const Kernels *kernels, int outputs) {
    if (!kernels->panel)
        return outputs;
    return outputs <= kernels->panel / 2 ? kernels->panel / 2 : kernels->panel;
}

Matrix matrix_layout(const Kernels *kernels, const Tensor *tensor) {
    if (tensor->kind == TENSOR_PLAIN)
        return (Matrix){.size = in_lines(tensor->count)};
    const Matrix shape = {.count = tensor->kind == TENSOR_FILTER ? WINOGRAD_POINTS : 1,
                          .inputs = tensor->inputs,
                          .outputs = tensor->outputs,
                          .panel = panel_for(kernels, tensor->outputs)};
    return matrix_layout_as(&shape, FORMAT_FP32, kernels);
}

// Transposes one panel, a cache line of inputs at a time: the tensor's rows would otherwise evict each other
// from the cache.
static void pack_panel(const Matrix *matrix, const Tensor *tensor, size_t first) {
    const size_t inputs = (size_t)matrix->inputs;
    const size_t panel = (size_t)matrix->panel;
    const size_t stride = stride_of(matrix);
    float *out = matrix->words + first * inputs;
    const size_t lanes = MIN(panel, (size_t)matrix->outputs - first);
    for (size_t band = 0; band < inputs; band += LINE) {
        size_t lane = 0;
        for (; lane + 4 <= lanes && band + LINE <= inputs && matrix->count == 1; lane += 4)
            for (size_t i = band; i < band + LINE; i += 4)
                floats_transpose(tensor->data + (first + lane) * inputs + i, matrix->inputs,
                                 out + i * panel + lane, matrix->panel);
        for (; lane < lanes; lane++) {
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

void matrix_narrow(const Matrix *matrix, const Matrix *full, const Kernels *kernels, float *scratch) {
    assert(matrix->words);
    if (matrix->head_depth)
        return;
    const size_t width = width_of(matrix);
    PanelPacking panel = {.inputs = matrix->inputs,
                          .width = matrix->panel,
                          .length = matrix->count > 1 ? WINOGRAD_WEIGHT_LENGTH : DENSE_WEIGHT_LENGTH,
                          .balance = matrix->balance};
    panel.scratch = scratch;
    for (int index = 0; index < matrix->count; index++) {
        float *header = matrix->words + (size_t)index * stride_of(matrix);
        for (size_t first = 0; first < width; first += (size_t)matrix->panel) {
            panel.from = full->words + (size_t)index * stride_of(full) + first * (size_t)full->depth;
            panel.words = header + header_of(matrix) + first * (size_t)matrix->depth;
            panel.scales = header + first;
            panel.offsets = header + width + first;
            kernels->formats[matrix->format].pack(&panel);
        }
        for (size_t o = 0; o < width && matrix->count > 1; o++)
            header[o] *= winograd_gain(index);
    }
}

// Winograd's transforms enlarge rounding errors, and only int16 has enough bits for that.
bool matrix_takes(const Matrix *matrix, Format format) {
    if (format == FORMAT_FP32)
        return true;
    if (matrix->head_depth)
        return format == FORMAT_INT16 && matrix->head_depth % 2 == 0 &&
               matrix->head_depth <= MAX_INT16_HEAD_DEPTH;
    return matrix->count && matrix->inputs >= 16 && matrix->outputs >= (format == FORMAT_INT16 ? 8 : 16) &&
           (matrix->count == 1 || format == FORMAT_INT16) &&
           matrix->inputs <= (format == FORMAT_INT8 ? MAX_INT8_INPUTS : 1 << 16);
}

void matrix_input_squares(const Matrix *full, const Kernels *kernels, float *squares) {
    memset(squares, 0, (size_t)full->inputs * sizeof *squares);
    const float *row = full->words;
    for (int first = 0; first < full->outputs; first += full->panel)
        for (int i = 0; i < full->inputs; i++, row += full->panel)
            squares[i] += kernels->dot(row, row, full->panel);
}

Product matrix_product(const Matrix *matrix, int index, int rows) {
    const float *header = matrix->words + (size_t)index * stride_of(matrix);
    const int words = row_words(matrix->format, matrix->inputs);
    return (Product){.rows = rows,
                     .inputs = words,
                     .outputs = matrix->outputs,
                     .weights = header + header_of(matrix),
                     .in_stride = words,
                     .skip_stride = matrix->outputs,
                     .out_stride = matrix->outputs,
                     .weight_stride = matrix->panel,
                     .panel_stride = (ptrdiff_t)matrix->panel * matrix->depth,
                     .weight_scales = header,
                     .offsets = header + width_of(matrix)};
}
