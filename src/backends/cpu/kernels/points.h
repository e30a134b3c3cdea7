// The 36 products of a convolution in int16, for the widths of small nets.
//
// A tile of these is over in a few hundred cycles, so working out its addresses would be a good part of its
// time. Here every size but the number of rows is a constant.
#pragma once

#include "backends/cpu/kernels/product.h"

ALWAYS_INLINE void multiply_plain_tile(const Product *p, const Tile *tile, int rows, int vectors) {
    Sums sums;
    Cursor at = {p->in + tile->row * p->in_stride, tile->panel, tile->ahead};
    FOR_EACH_SUM(sums[r][v] = vec_set(0))
    add_words_by_fours(p, tile, &at, p->inputs, sums, rows, vectors);
    scale_tile(p, tile, sums, rows, vectors, VEC_WIDTH);
    store_tile(p, tile, sums, rows, vectors, VEC_WIDTH);
}

ALWAYS_INLINE void multiply_point(const Product *p, int channels) {
    const int vectors = MIN(channels, PANEL) / VEC_WIDTH;
    const int height = vectors < TILE_VECTORS ? NARROW_ROWS : TILE_ROWS;
    // Tall tiles come in groups that leave a multiple of four rows, as the whole is.
    const int group = height % WINOGRAD_TILES ? 2 * height : height;
    const int tall_rows = group % WINOGRAD_TILES ? 0 : p->rows / group * group;
    const uintptr_t step = share_ahead(vectors, tall_rows / height + (p->rows - tall_rows) / WINOGRAD_TILES);
    _Pragma("GCC unroll 1") for (int column = 0; column < channels; column += PANEL) {
        const float *panel = p->weights + column / PANEL * p->panel_stride;
        Tile tile = {0, column, panel, (uintptr_t)panel + (uintptr_t)p->panel_stride * sizeof(float), step};
        for (; tile.row < tall_rows; next_tile(p, &tile, height))
            multiply_plain_tile(p, &tile, height, vectors);
        for (; tile.row < p->rows; next_tile(p, &tile, WINOGRAD_TILES))
            multiply_plain_tile(p, &tile, WINOGRAD_TILES, vectors);
    }
}

ALWAYS_INLINE void multiply_points_of(const float *weights, Points points, int rows, int channels) {
    const ptrdiff_t panel = MIN(channels, PANEL);
    Product p = {.rows = rows,
                 .inputs = channels / 2,
                 .outputs = channels,
                 .in_stride = channels,
                 .out_stride = channels,
                 .weight_stride = panel,
                 .panel_stride = panel * (channels / 2)};
    _Pragma("GCC unroll 1") for (ptrdiff_t point = 0; point < WINOGRAD_POINTS; point++) {
        p.in = points.start + point * points.stride;
        p.out = points.start + (point - 1) * points.stride;
        p.weight_scales = weights + point * channels * (1 + channels / 2);
        p.weights = p.weight_scales + channels;
        multiply_point(&p, channels);
    }
}

static void multiply_points(const float *weights, Points points, int rows) {
    if (OWN_FORMAT == FORMAT_INT16)
        FOR_SMALL_WIDTH(channels, points.row_stride, multiply_points_of(weights, points, rows, channels));
}
