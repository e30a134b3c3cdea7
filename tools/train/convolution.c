// The 3x3 convolution and its gradients for the trainer, on the engine's Winograd kernels. native.py
// calls this. Boards are [count, 64, channels], and the filters' points are [36, inputs, outputs].
#include <stdlib.h>

#include "backends/cpu/kernels.h"
#include "backends/math/winograd_filter.h"
#include "lanes.h"

void convolution_filter(const float filter[9], float points[WINOGRAD_POINTS]);
bool convolution_apply(const float *in, const float *filters, float *out, int count, int inputs, int outputs);
bool convolution_filter_gradient(const float *in, const float *out_gradient, float *gradient, int count,
                                 int inputs, int outputs);

// Boards are convolved in groups that fit the second-level cache. Winograd's transform turns a group into 36
// matrices, one for each point, with a row for each tile. A gap after each matrix keeps them from competing
// for the same cache sets.
enum { GROUP = 6, ROWS = GROUP * WINOGRAD_TILES, GAP = 16 };

// The number of input channels must be a multiple of this, and that of output channels of 2 * LANES.
enum { INPUT_BLOCK = 4 };

typedef struct Group {
    float *values;
    ptrdiff_t stride;
    int channels;
} Group;

static Group group_new(int channels) {
    const ptrdiff_t stride = ROWS * channels + GAP;
    return (Group){aligned_alloc(64, sizeof(float) * WINOGRAD_POINTS * (size_t)stride), stride, channels};
}

static Points points_of_board(Group points, int board) {
    return (Points){points.values + board * WINOGRAD_TILES * points.channels, points.stride, points.channels};
}

static void transform_in(const Kernels *kernels, const float *boards, int count, Group points) {
    for (int board = 0; board < count; board++)
        kernels->winograd_in(boards + board * SQUARES * points.channels, points.channels, FORMAT_FP32,
                             points_of_board(points, board));
}

// Prefetches a 36th of a group of boards. It is called before each point's product, so that the products
// hide the wait for memory.
static void fetch_share(const float *boards, ptrdiff_t first, int count, int channels, int point) {
    const ptrdiff_t line = 16;
    const ptrdiff_t total = MIN(GROUP, count - first) * SQUARES * channels;
    const ptrdiff_t share = round_up(divide_up(GROUP * SQUARES * channels, WINOGRAD_POINTS), (int)line);
    for (ptrdiff_t at = point * share; at < MIN((point + 1) * share, total); at += line)
        __builtin_prefetch(boards + first * SQUARES * channels + at, 0, 2);
}

void convolution_filter(const float filter[9], float points[WINOGRAD_POINTS]) {
    winograd_filter(filter, points, 1);
}

bool convolution_apply(const float *in, const float *filters, float *out, int count, int inputs,
                       int outputs) {
    const Kernels kernels = kernels_for(isa_best());
    const Group sources = group_new(inputs);
    const Group sums = group_new(outputs);
    float *no_bias = calloc((size_t)outputs, sizeof(float));
    const bool ok = sources.values && sums.values && no_bias;
    for (ptrdiff_t first = 0; ok && first < count; first += GROUP) {
        const int boards = (int)MIN(GROUP, count - first);
        transform_in(&kernels, in + first * SQUARES * inputs, boards, sources);
        for (int point = 0; point < WINOGRAD_POINTS; point++) {
            fetch_share(in, first + GROUP, count, inputs, point);
            fetch_share(out, first, count, outputs, point);
            kernels.formats[FORMAT_FP32].product(&(Product){
                .rows = boards * WINOGRAD_TILES,
                .inputs = inputs,
                .outputs = outputs,
                .in = sources.values + point * sources.stride,
                .weights = filters + point * inputs * outputs,
                .out = sums.values + point * sums.stride,
                .in_stride = inputs,
                .out_stride = outputs,
                .weight_stride = outputs,
                .panel_stride = kernels.panel,
                .activation = ACTIVATION_NONE,
            });
        }
        for (int board = 0; board < boards; board++)
            kernels.winograd_out(
                points_of_board(sums, board), outputs, 1,
                (Finish){no_bias, NULL, out + (first + board) * SQUARES * outputs, ACTIVATION_NONE});
    }
    free(sources.values);
    free(sums.values);
    free(no_bias);
    return ok;
}

// The transpose of from_points(): from the gradients of four outputs along a line, to those of six products.
ALWAYS_INLINE void line_back(const Lanes *line, ptrdiff_t line_step, Lanes *points, ptrdiff_t point_step) {
    const float a = WINOGRAD_NEAR;
    const float b = WINOGRAD_FAR;
    const Lanes g[4] = {line[0], line[line_step], line[2 * line_step], line[3 * line_step]};
    const Lanes even_near = g[0] + a * a * g[2];
    const Lanes odd_near = g[1] + a * a * g[3];
    const Lanes even_far = g[0] + b * b * g[2];
    const Lanes odd_far = g[1] + b * b * g[3];
    points[0] = g[0];
    points[point_step] = even_near + a * odd_near;
    points[2 * point_step] = even_near - a * odd_near;
    points[3 * point_step] = even_far + b * odd_far;
    points[4 * point_step] = even_far - b * odd_far;
    points[5 * point_step] = g[3];
}

static void transform_back(const float *boards, int count, Group points) {
    const ptrdiff_t vectors = points.channels / LANES;
    const ptrdiff_t stride = points.stride / LANES;
    for (int row = 0; row < count * WINOGRAD_TILES; row++) {
        const int corner = row / WINOGRAD_TILES * SQUARES + square_at(4 * (row % 2), 4 * (row / 2 % 2));
        for (ptrdiff_t c = 0; c < vectors; c++) {
            Lanes by_file[4][6];
            for (int file = 0; file < 4; file++)
                line_back((const Lanes *)boards + (corner + file) * vectors + c, 8 * vectors, by_file[file],
                          1);
            for (int u = 0; u < 6; u++)
                line_back((const Lanes *)by_file + u, 6,
                          (Lanes *)points.values + 6 * u * stride + row * vectors + c, stride);
        }
    }
}

// sums[i][o] += in[row][i] * out[row][o], over the rows.
static void add_outer_products(const float *in, const Lanes *out, Lanes *sums, int rows, ptrdiff_t inputs,
                               ptrdiff_t vectors) {
    for (ptrdiff_t c = 0; c < vectors; c += 2) {
        for (ptrdiff_t first = 0; first < inputs; first += INPUT_BLOCK) {
            Lanes block[INPUT_BLOCK][2] = {0};
            for (ptrdiff_t row = 0; row < rows; row++)
                for (int i = 0; i < INPUT_BLOCK; i++)
                    for (int v = 0; v < 2; v++)
                        block[i][v] += in[row * inputs + first + i] * out[row * vectors + c + v];
            for (int i = 0; i < INPUT_BLOCK; i++)
                for (int v = 0; v < 2; v++)
                    sums[(first + i) * vectors + c + v] += block[i][v];
        }
    }
}

// Adds to `gradient`, which has the shape of the filters' points.
bool convolution_filter_gradient(const float *in, const float *out_gradient, float *gradient, int count,
                                 int inputs, int outputs) {
    const Kernels kernels = kernels_for(isa_best());
    const Group sources = group_new(inputs);
    const Group sums = group_new(outputs);
    const bool ok = sources.values && sums.values;
    for (ptrdiff_t first = 0; ok && first < count; first += GROUP) {
        const int boards = (int)MIN(GROUP, count - first);
        transform_in(&kernels, in + first * SQUARES * inputs, boards, sources);
        transform_back(out_gradient + first * SQUARES * outputs, boards, sums);
        for (int point = 0; point < WINOGRAD_POINTS; point++) {
            fetch_share(in, first + GROUP, count, inputs, point);
            fetch_share(out_gradient, first + GROUP, count, outputs, point);
            add_outer_products(sources.values + point * sources.stride,
                               (const Lanes *)(sums.values + point * sums.stride),
                               (Lanes *)(gradient + point * inputs * outputs), boards * WINOGRAD_TILES,
                               inputs, outputs / LANES);
        }
    }
    free(sources.values);
    free(sums.values);
    return ok;
}
