// One tile of a matrix product in FORMAT: a few rows by a few vectors of outputs, whose sums stay in
// registers. That needs `rows` and `vectors` to be constants, which they are after inlining.
#pragma once

#include "backends/cpu/kernels/activation.h"
#include "simd/words.h"

static const Format OWN_FORMAT = FORMAT;

// Half a panel leaves registers for more rows. A convolution's rows come in fours, and a board has 64.
enum { NARROW_VECTORS = TILE_VECTORS / 2, NARROW_ROWS = 8 };

typedef struct Tile {
    ptrdiff_t row, column;
    const float *panel;
    // Packed weights lie in the order of their use, and come from memory. So while the tiles of one panel
    // are computed, each fetches its share of the next, `ahead_step` bytes for every input.
    uintptr_t ahead, ahead_step;
} Tile;

typedef Vec Sums[NARROW_ROWS][TILE_VECTORS];

#define FOR_EACH_SUM(...)                                                                                    \
    UNROLLED for (int r = 0; r < rows; r++) {                                                                \
        UNROLLED for (int v = 0; v < vectors; v++) {                                                         \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    }

// How far a tile has come along the inputs.
typedef struct Cursor {
    const float *in, *weights;
    uintptr_t ahead;
} Cursor;

ALWAYS_INLINE Vec multiply_add(Vec sums, Vec x, Vec w) {
    if (OWN_FORMAT == FORMAT_FP32)
        return vec_fma(x, w, sums);
    if (OWN_FORMAT == FORMAT_BF16)
        return vec_dot_bf16(sums, x, w);
    if (OWN_FORMAT == FORMAT_INT16)
        return vec_dot_int16(sums, x, w);
    return vec_dot_int8(sums, x, w);
}

ALWAYS_INLINE void add_word(const Product *p, Cursor *at, ptrdiff_t weight_stride, Sums sums, int rows,
                            int vectors) {
    Vec w[TILE_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) w[v] = vec_load(at->weights + v * VEC_WIDTH);
    UNROLLED for (int r = 0; r < rows; r++) {
        const Vec x = vec_set(at->in[r * p->in_stride]);
        UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = multiply_add(sums[r][v], x, w[v]);
    }
    at->in++;
    at->weights += weight_stride;
}

ALWAYS_INLINE void add_words(const Product *p, const Tile *tile, Cursor *at, Sums sums, int rows,
                             int vectors) {
    FOR_EACH_SUM(sums[r][v] = vec_set(0))
    _Pragma("GCC unroll 2") for (const float *end = at->in + p->inputs; at->in < end;) {
        add_word(p, at, p->weight_stride, sums, rows, vectors);
        vec_prefetch(at->ahead);
        at->ahead += tile->ahead_step;
    }
}

// For packed weights, and a `count` that is a multiple of 4. Integer products are so quick that the
// processor's decoders limit the loop, so this one is spared every instruction that it can be.
ALWAYS_INLINE void add_words_by_fours(const Product *p, const Tile *tile, Cursor *at, int count, Sums sums,
                                      int rows, int vectors) {
    const ptrdiff_t stride = vectors == TILE_VECTORS ? PANEL : p->weight_stride;
    const int words_per_fetch = (int)PANEL > LINE ? 1 : 2; // Narrow panels have fewer lines to fetch.
    const float *end = at->in + count;
    _Pragma("GCC unroll 1") do {
        UNROLLED for (int i = 0; i < 4; i++) {
            add_word(p, at, stride, sums, rows, vectors);
            if (i % words_per_fetch == 0) {
                vec_prefetch(at->ahead);
                at->ahead += (uintptr_t)words_per_fetch * tile->ahead_step;
            }
        }
    }
    while (at->in < end)
        ;
}

// The sums start from a row of the panel, as int8.h explains.
ALWAYS_INLINE void add_int8_words(const Product *p, const Tile *tile, Cursor *at, int count, Sums sums,
                                  int rows, int vectors) {
    FOR_EACH_SUM(sums[r][v] = vec_load(at->weights + v * VEC_WIDTH))
    at->weights += vectors == TILE_VECTORS ? PANEL : p->weight_stride;
    add_words_by_fours(p, tile, at, count, sums, rows, vectors);
}

#if INT8_HAS_SHORT_SUMS
// The 16-bit sums take the registers, and the 32-bit ones wait in memory.
ALWAYS_INLINE void add_int8(const Product *p, const Tile *tile, Cursor *at, Sums sums, int rows,
                            int vectors) {
    Sums totals;
    FOR_EACH_SUM(totals[r][v] = vec_set(0))
    for (int done = 0; done < p->inputs; done += SHORT_SUM_WORDS) {
        add_int8_words(p, tile, at, SHORT_SUM_WORDS, sums, rows, vectors);
        FOR_EACH_SUM(vec_add_shorts_to(&totals[r][v], sums[r][v]))
    }
    FOR_EACH_SUM(sums[r][v] = totals[r][v])
}
#elif INT8_IS_BY_BLOCKS
// One instruction takes two words of two rows, and two words of two outputs. blocks[r][v] has the first two
// outputs of vector v for rows r and r + 1, and blocks[r + 1][v] the other two. An odd last row counts twice.
ALWAYS_INLINE void add_int8(const Product *p, const Tile *tile, Cursor *at, Sums blocks, int rows,
                            int vectors) {
    UNROLLED for (int r = 0; r < rows; r += 2) UNROLLED for (int v = 0; v < vectors; v++) blocks[r][v] =
        blocks[r + 1][v] = vec_set(0);
    at->weights += p->weight_stride; // The inputs are signed, so the starting sums are zero.
    for (const float *end = at->in + p->inputs; at->in < end; at->in += 2) {
        Vec x[NARROW_ROWS / 2];
        UNROLLED for (int r = 0; r < rows; r += 2) x[r / 2] =
            vec_load_halves(at->in + r * p->in_stride, at->in + MIN(r + 1, rows - 1) * p->in_stride);
        UNROLLED for (int half = 0; half < 2; half++, at->weights += p->weight_stride) {
            UNROLLED for (int v = 0; v < vectors; v++) {
                const Vec w = vec_load(at->weights + v * VEC_WIDTH);
                UNROLLED for (int r = 0; r < rows; r += 2) blocks[r + half][v] =
                    vec_dot_blocks(blocks[r + half][v], x[r / 2], w);
            }
        }
        vec_prefetch(at->ahead);
        at->ahead += 2 * tile->ahead_step;
    }
    UNROLLED for (int r = 0; r < rows; r += 2) UNROLLED for (int v = 0; v < vectors; v++)
        vec_blocks_to_rows(&blocks[r][v], &blocks[r + 1][v]);
}
#else
ALWAYS_INLINE void add_int8(const Product *p, const Tile *tile, Cursor *at, Sums sums, int rows,
                            int vectors) {
    add_int8_words(p, tile, at, p->inputs, sums, rows, vectors);
}
#endif

// From integer sums to floats, with the bias. `last_lanes` is the width of the last vector.
ALWAYS_INLINE void scale_tile(const Product *p, const Tile *tile, Sums sums, int rows, int vectors,
                              int last_lanes) {
    const bool has_row_scales = OWN_FORMAT == FORMAT_INT8 || (is_integer(OWN_FORMAT) && p->row_scales);
    if (is_integer(OWN_FORMAT))
        FOR_EACH_SUM(sums[r][v] = vec_from_integers(sums[r][v]) *
                                  vec_load(p->weight_scales + tile->column + v * VEC_WIDTH))
    if (!has_row_scales && !p->bias)
        return;
    UNROLLED for (int v = 0; v < vectors; v++) {
        const ptrdiff_t column = tile->column + v * VEC_WIDTH;
        Vec term =
            p->bias ? vec_load_some(p->bias + column, v + 1 < vectors ? VEC_WIDTH : last_lanes) : vec_set(0);
        if (OWN_FORMAT == FORMAT_INT8)
            term += vec_load(p->offsets + column);
        UNROLLED for (int r = 0; r < rows; r++) {
            if (has_row_scales)
                sums[r][v] = vec_fma(sums[r][v], vec_set(p->row_scales[tile->row + r]), term);
            else
                sums[r][v] += term;
        }
    }
}

// The others need more registers than a tile has to spare.
ALWAYS_INLINE bool is_fused_in_tile(Activation activation) {
    return activation == ACTIVATION_NONE || activation == ACTIVATION_RELU ||
           activation == ACTIVATION_RELU_SQUARED;
}

ALWAYS_INLINE void store_tile(const Product *p, const Tile *tile, Sums sums, int rows, int vectors,
                              int last_lanes) {
#define LANES (v + 1 < vectors ? VEC_WIDTH : last_lanes)
    const Activation activation = p->activation;
    const ptrdiff_t out_stride = p->out_stride;
    float *out = p->out + tile->row * out_stride + tile->column;
    if (p->skip) {
        const float *skip = p->skip + tile->row * p->skip_stride + tile->column;
        FOR_EACH_SUM(sums[r][v] += vec_load_some(skip + r * p->skip_stride + v * VEC_WIDTH, LANES))
    }
    if (activation == ACTIVATION_RELU)
        FOR_EACH_SUM(sums[r][v] = activated(sums[r][v], ACTIVATION_RELU))
    else if (activation == ACTIVATION_RELU_SQUARED)
        FOR_EACH_SUM(sums[r][v] = activated(sums[r][v], ACTIVATION_RELU_SQUARED))
    FOR_EACH_SUM(vec_store_some(out + r * out_stride + v * VEC_WIDTH, sums[r][v], LANES))
#undef LANES
}

ALWAYS_INLINE void multiply_tile(const Product *p, const Tile *tile, int rows, int vectors, int last_lanes) {
    Sums sums;
    Cursor at = {p->in + tile->row * p->in_stride, tile->panel, tile->ahead};
    if (OWN_FORMAT == FORMAT_INT8)
        add_int8(p, tile, &at, sums, rows, vectors);
    else
        add_words(p, tile, &at, sums, rows, vectors);
    scale_tile(p, tile, sums, rows, vectors, last_lanes);
    store_tile(p, tile, sums, rows, vectors, last_lanes);
}
