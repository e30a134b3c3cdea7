// The matrix product in FORMAT, where nearly all the time goes.
//
// A panel of weights stays in the first-level cache while a block of rows, small enough for the second,
// passes over it tile by tile. Each sum runs over the inputs in order, so a row's result does not depend
// on the rows around it.
#pragma once

#include "backends/cpu/kernels/activation.h"
#include "simd/words.h"

enum { ROW_BLOCK_BYTES = 192 << 10 };

static const Format OWN_FORMAT = FORMAT;

typedef struct Tile {
    ptrdiff_t row, column;
    const float *panel;
    // Packed weights lie in the order of their use, and come from memory. So while the tiles of one panel
    // are computed, each fetches its share of the next, `ahead_step` bytes for every input.
    uintptr_t ahead, ahead_step;
} Tile;

ALWAYS_INLINE Vec multiply_add(Vec sums, Vec x, Vec w) {
    if (OWN_FORMAT == FORMAT_FP32)
        return vec_fma(x, w, sums);
    if (OWN_FORMAT == FORMAT_BF16)
        return vec_dot_bf16(sums, x, w);
    if (OWN_FORMAT == FORMAT_INT16)
        return vec_dot_int16(sums, x, w);
    return vec_dot_int8(sums, x, w);
}

typedef Vec Sums[TILE_ROWS][TILE_VECTORS];

// In the three *_tile() functions, `rows` and `vectors` are constants after inlining, so the sums stay in
// registers. `last_lanes` is the width of the last vector.
ALWAYS_INLINE void scale_tile(const Product *p, const Tile *tile, Sums sums, int rows, int vectors) {
    const RowScale *row_scales = p->row_scales;
    UNROLLED for (int v = 0; v < vectors; v++) {
        const ptrdiff_t column = tile->column + v * VEC_WIDTH;
        const Vec scale = vec_load(p->weight_scales + column);
        UNROLLED for (int r = 0; r < rows; r++) sums[r][v] = vec_from_integers(sums[r][v]) * scale;
        if (!row_scales)
            continue;

        UNROLLED for (int r = 0; r < rows; r++) {
            sums[r][v] *= vec_set(row_scales[tile->row + r].scale);
            if (OWN_FORMAT == FORMAT_INT8)
                sums[r][v] = vec_fma(vec_load(p->weight_sums + column) * scale,
                                     vec_set(row_scales[tile->row + r].zero), sums[r][v]);
        }
    }
}

ALWAYS_INLINE void store_tile(const Product *p, const Tile *tile, Sums sums, int rows, int vectors,
                              int last_lanes) {
#define FOR_EACH_SUM(...)                                                                                    \
    UNROLLED for (int r = 0; r < rows; r++) {                                                                \
        UNROLLED for (int v = 0; v < vectors; v++) {                                                         \
            const int lanes = v + 1 < vectors ? VEC_WIDTH : last_lanes;                                      \
            const ptrdiff_t column = tile->column + v * VEC_WIDTH;                                           \
            (void)lanes, (void)column, __VA_ARGS__;                                                          \
        }                                                                                                    \
    }
    if (p->bias)
        FOR_EACH_SUM(sums[r][v] += vec_load_some(p->bias + column, lanes))
    if (p->skip)
        FOR_EACH_SUM(sums[r][v] += vec_load_some(p->skip + (tile->row + r) * p->skip_stride + column, lanes))
    if (p->activation == ACTIVATION_RELU)
        FOR_EACH_SUM(sums[r][v] = vec_max(vec_set(0), sums[r][v]))
    float *out = p->out + tile->row * p->out_stride;
    const ptrdiff_t out_stride = p->out_stride;
    FOR_EACH_SUM(vec_store_some(out + r * out_stride + column, sums[r][v], lanes))
#undef FOR_EACH_SUM
}

ALWAYS_INLINE void multiply_tile(const Product *p, const Tile *tile, int rows, int vectors, int last_lanes) {
    Sums sums;
    UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] =
        vec_set(0);

    const float *in = p->in + tile->row * p->in_stride;
    const float *weights = tile->panel;
    uintptr_t ahead = tile->ahead;
    _Pragma("GCC unroll 2") for (const float *end = in + p->inputs; in < end; in++) {
        Vec w[TILE_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) w[v] = vec_load(weights + v * VEC_WIDTH);
        UNROLLED for (int r = 0; r < rows; r++) {
            const Vec x = vec_set(in[r * p->in_stride]);
            UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = multiply_add(sums[r][v], x, w[v]);
        }
        vec_prefetch(ahead);
        ahead += tile->ahead_step;
        weights += p->weight_stride;
    }
    if (is_integer(OWN_FORMAT))
        scale_tile(p, tile, sums, rows, vectors);
    store_tile(p, tile, sums, rows, vectors, last_lanes);
}

// The rows are shared out evenly: a last tile of one or two rows could not keep the multipliers busy.
ALWAYS_INLINE void multiply_columns(const Product *p, Tile tile, int rows, int vectors, int last_lanes) {
    const int tiles = divide_up(rows, TILE_ROWS);
    const int least = rows / tiles;
    tile.ahead_step = (uintptr_t)divide_up(PANEL * (int)sizeof(float), tiles);
    for (int i = 0; i < tiles; i++) {
        const int height = least + (i < rows % tiles);
        UNROLLED for (int constant = TILE_ROWS; constant > 0; constant--) {
            if (height == constant)
                multiply_tile(p, &tile, constant, vectors, last_lanes);
        }
        tile.row += height;
        tile.ahead += tile.ahead_step * (uintptr_t)p->inputs;
    }
}

static void multiply_panel(const Product *p, Tile tile, int rows) {
    multiply_columns(p, tile, rows, TILE_VECTORS, VEC_WIDTH);
}

// A last, narrower panel, two vectors or one at a time.
static void multiply_remainder(const Product *p, Tile tile, int rows) {
    for (; tile.column + 2 * VEC_WIDTH <= p->outputs;
         tile.column += 2 * VEC_WIDTH, tile.panel += 2 * VEC_WIDTH)
        multiply_columns(p, tile, rows, 2, VEC_WIDTH);
    for (; tile.column < p->outputs; tile.column += VEC_WIDTH, tile.panel += VEC_WIDTH)
        multiply_columns(p, tile, rows, 1, (int)(p->outputs - tile.column));
}

static void product(const Product *p) {
    const int most_rows = MAX(ROW_BLOCK_BYTES / (p->inputs * (int)sizeof(float)), 8 * TILE_ROWS);
    const int block = round_up(divide_up(p->rows, divide_up(p->rows, most_rows)), TILE_ROWS);
    for (int row = 0; row < p->rows; row += block) {
        const int rows = MIN(block, p->rows - row);
        for (int column = 0; column < p->outputs; column += PANEL) {
            const float *panel = p->weights + column / PANEL * p->panel_stride;
            const Tile tile = {row, column, panel,
                               (uintptr_t)panel + (uintptr_t)p->panel_stride * sizeof(float), 0};
            if (column + PANEL <= p->outputs)
                multiply_panel(p, tile, rows);
            else
                multiply_remainder(p, tile, rows);
        }
        for (ptrdiff_t r = row; r < row + rows; r++)
            activate_rest(p->out + r * p->out_stride, p->outputs, p->activation);
    }
}
