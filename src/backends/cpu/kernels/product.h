// The matrix product in FORMAT, where nearly all the time goes.
//
// A panel of weights stays in the first-level cache while a block of rows, small enough for the second,
// passes over it tile by tile. Each sum runs over the inputs in order, so a row's result does not depend
// on the rows around it.
#pragma once

#include "backends/cpu/kernels/tile.h"

enum { ROW_BLOCK_BYTES = 192 << 10 };

ALWAYS_INLINE void next_tile(const Product *p, Tile *tile, int height) {
    tile->row += height;
    tile->ahead += tile->ahead_step * (uintptr_t)p->inputs;
}

// Each tile's share of a row of the next panel, in bytes. int8's starting sums may add an eighth.
ALWAYS_INLINE uintptr_t share_ahead(int vectors, int tiles) {
    const int bytes = vectors * (int)sizeof(Vec);
    return (uintptr_t)divide_up(
        OWN_FORMAT == FORMAT_INT8 && INT8_HAS_SHORT_SUMS ? bytes + bytes / SHORT_SUM_WORDS : bytes, tiles);
}

// The rows are shared out evenly: a last tile of one or two rows could not keep the multipliers busy.
static void multiply_panel(const Product *p, Tile tile, int rows) {
    const int tiles = divide_up(rows, TILE_ROWS);
    const int least = rows / tiles;
    tile.ahead_step = share_ahead(TILE_VECTORS, tiles);
    for (int i = 0; i < tiles; i++) {
        const int height = least + (i < rows % tiles);
        UNROLLED for (int constant = TILE_ROWS; constant > 0; constant--) {
            if (height == constant)
                multiply_tile(p, &tile, constant, TILE_VECTORS, VEC_WIDTH);
        }
        next_tile(p, &tile, height);
    }
}

// Tiles of 8 rows, and then of 4, 2 and 1.
ALWAYS_INLINE void multiply_columns(const Product *p, Tile tile, int rows, int vectors, int last_lanes) {
    tile.ahead_step = share_ahead(vectors, divide_up(rows, NARROW_ROWS));
    UNROLLED for (int halvings = 0; halvings < 4; halvings++) {
        const int height = NARROW_ROWS >> halvings;
        for (; rows >= height; rows -= height) {
            multiply_tile(p, &tile, height, vectors, last_lanes);
            next_tile(p, &tile, height);
        }
    }
}

// A narrower panel, which is the last or the only one: half a panel at once, and the rest vector by vector.
static void multiply_narrow_panel(const Product *p, Tile tile, int rows) {
    if (NARROW_VECTORS > 1 && tile.column + PANEL / 2 <= p->outputs) {
        multiply_columns(p, tile, rows, NARROW_VECTORS, VEC_WIDTH);
        tile.column += PANEL / 2;
        tile.panel += PANEL / 2;
    }
    for (; tile.column < p->outputs; tile.column += VEC_WIDTH, tile.panel += VEC_WIDTH)
        multiply_columns(p, tile, rows, 1, (int)MIN(p->outputs - tile.column, VEC_WIDTH));
}

static void product(const Product *p) {
    int block = p->rows;
    if (block > 8 * TILE_ROWS) { // Small products are spared the divisions.
        const int most_rows = MAX(ROW_BLOCK_BYTES / (p->inputs * (int)sizeof(float)), 8 * TILE_ROWS);
        block = round_up(divide_up(p->rows, divide_up(p->rows, most_rows)), TILE_ROWS);
    }
    for (int row = 0; row < p->rows; row += block) {
        const int rows = MIN(block, p->rows - row);
        for (int column = 0; column < p->outputs; column += PANEL) {
            const float *panel = p->weights + column / PANEL * p->panel_stride;
            const Tile tile = {row, column, panel,
                               (uintptr_t)panel + (uintptr_t)p->panel_stride * sizeof(float), 0};
            if (column + PANEL <= p->outputs)
                multiply_panel(p, tile, rows);
            else
                multiply_narrow_panel(p, tile, rows);
            if (!is_fused_in_tile(p->activation))
                activate_rows(p->out + row * p->out_stride + column, p->out_stride, rows,
                              MIN(PANEL, p->outputs - column), p->activation);
        }
    }
}
