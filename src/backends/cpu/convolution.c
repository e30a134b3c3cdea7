#include "backends/cpu/convolution.h"

// A row has the same place as an input and as an output, in any format.
static ptrdiff_t row_stride(int inputs, int outputs) {
    return round_up(MAX(inputs, outputs), LINE);
}

// It is an odd number of cache lines, so that the 36 points do not compete for the same sets of the cache.
static ptrdiff_t point_stride(ptrdiff_t row, int positions) {
    return round_up(WINOGRAD_TILES * positions * (int)row, 2 * LINE) + LINE;
}

// The scratch has the points, with room for one more before them, and then each position's scale.
size_t convolution_scratch(const NetOp *op, int positions) {
    return (size_t)((WINOGRAD_POINTS + 1) * point_stride(row_stride(op->inputs, op->outputs), positions) +
                    positions);
}

static Points inputs_of(const Convolution *self, int position) {
    const ptrdiff_t row = row_stride(self->weights->inputs, self->weights->outputs);
    const ptrdiff_t stride = point_stride(row, self->count);
    return (Points){self->scratch + stride + WINOGRAD_TILES * position * row, stride, row};
}

// Each point's product writes over the inputs of the point before, which are no longer needed and are still
// in the cache.
static Points outputs_of(const Convolution *self, int position) {
    Points points = inputs_of(self, position);
    points.start -= points.stride;
    return points;
}

static float *scale_of(const Convolution *self, int position) {
    const Points points = inputs_of(self, 0);
    return points.start + WINOGRAD_POINTS * points.stride + position;
}

void convolution_take(const Convolution *self, int position, const float *board) {
    *scale_of(self, position) = self->kernels->winograd_in(board, self->weights->inputs,
                                                           self->weights->format, inputs_of(self, position));
}

void convolution_multiply(const Convolution *self) {
    const Matrix *weights = self->weights;
    const FormatKernels *kernels = &self->kernels->formats[weights->format];
    const Points inputs = inputs_of(self, 0);
    const int rows = WINOGRAD_TILES * self->count;
    if (weights->format == FORMAT_INT16 && weights->inputs == weights->outputs &&
        is_small_width(weights->inputs)) {
        kernels->multiply_points(weights->words, inputs, rows);
        return;
    }
    for (int point = 0; point < WINOGRAD_POINTS; point++) {
        Product product = matrix_product(weights, point, rows);
        product.in = inputs.start + point * inputs.stride;
        product.out = outputs_of(self, 0).start + point * inputs.stride;
        product.in_stride = product.out_stride = inputs.row_stride;
        kernels->product(&product);
    }
}

void convolution_give(const Convolution *self, int position, Finish finish) {
    self->kernels->winograd_out(outputs_of(self, position), self->weights->outputs, *scale_of(self, position),
                                finish);
}
