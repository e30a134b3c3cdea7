// One head of attention: two small products with a softmax between them, all within the first-level cache.
#pragma once

#include "backends/cpu/kernels/narrow.h"
#include "backends/cpu/kernels/product.h"
#include "simd/quad.h"

// From [64, columns], with rows that are `stride` apart, to [columns, 64].
static inline void transpose(const float *in, ptrdiff_t stride, int columns, float *out) {
    ptrdiff_t c = 0;
    for (; c + 4 <= columns; c += 4)
        for (ptrdiff_t square = 0; square < SQUARES; square += 4)
            floats_transpose(in + square * stride + c, stride, out + c * SQUARES + square, SQUARES);
    for (; c < columns; c++)
        for (ptrdiff_t square = 0; square < SQUARES; square++)
            memcpy(out + c * SQUARES + square, in + square * stride + c, sizeof(float));
}

enum { ROW_VECTORS = SQUARES / VEC_WIDTH };

// The softmax of one row of logits, times a factor that makes its largest weight 1. Returns the sum.
ALWAYS_INLINE float exponentials(const float *logits, Vec weights[ROW_VECTORS]) {
    Vec largest = vec_load(logits);
    UNROLLED for (int at = VEC_WIDTH; at < SQUARES; at += VEC_WIDTH) largest =
        vec_max(largest, vec_load(logits + at));
    largest = vec_set(vec_largest(largest));
    Vec sum = vec_set(0);
    UNROLLED for (ptrdiff_t i = 0; i < ROW_VECTORS; i++) {
        // The floor keeps subnormal numbers, which are slow on many processors, out of the next product.
        weights[i] = vec_exp_in_range(vec_max(vec_set(-40), vec_load(logits + i * VEC_WIDTH) - largest));
        sum += weights[i];
    }
    return vec_sum(sum);
}

// The two products, less their arrays of inputs and weights. `words` is the length of a query.
static inline Product logits_product(const AttentionHead *head, int words, float *logits) {
    return (Product){.rows = SQUARES,
                     .inputs = words,
                     .outputs = SQUARES,
                     .weight_stride = SQUARES,
                     .panel_stride = PANEL,
                     .skip = head->logit_bias,
                     .skip_stride = SQUARES,
                     .out = logits,
                     .out_stride = SQUARES};
}

static inline Product mixing_product(const AttentionHead *head, int words, const float *weights) {
    return (Product){.rows = SQUARES,
                     .inputs = words,
                     .outputs = head->depth,
                     .in = weights,
                     .in_stride = words,
                     .panel_stride = PANEL,
                     .out = head->out,
                     .out_stride = head->channels};
}

static inline void attend_in_fp32(const AttentionHead *head) {
    const ptrdiff_t stride = 3 * (ptrdiff_t)head->channels;
    float *logits = head->scratch;
    float *keys = logits + (ptrdiff_t)SQUARES * SQUARES;
    transpose(head->queries + head->channels, stride, head->depth, keys);
    Product step = logits_product(head, head->depth, logits);
    step.in = head->queries;
    step.in_stride = stride;
    step.weights = keys;
    product(&step);

    for (float *row = logits; row < keys; row += SQUARES) {
        Vec weights[ROW_VECTORS];
        const Vec scale = vec_set(1 / exponentials(row, weights));
        UNROLLED for (ptrdiff_t i = 0; i < ROW_VECTORS; i++)
            vec_store(row + i * VEC_WIDTH, weights[i] * scale);
    }
    step = mixing_product(head, SQUARES, logits);
    step.weights = head->queries + 2 * (ptrdiff_t)head->channels;
    step.weight_stride = stride;
    product(&step);
}

// The largest square of each channel of a vector, over the board.
ALWAYS_INLINE Vec peak_squares(const float *in, ptrdiff_t stride, int lanes) {
    Vec peaks[4] = {vec_set(TINY), vec_set(TINY), vec_set(TINY), vec_set(TINY)};
    for (ptrdiff_t square = 0; square < SQUARES; square += 4) {
        UNROLLED for (int i = 0; i < 4; i++) {
            const Vec x = vec_load_some(in + (square + i) * stride, lanes);
            peaks[i] = vec_max(peaks[i], x * x);
        }
    }
    return vec_max(vec_max(peaks[0], peaks[1]), vec_max(peaks[2], peaks[3]));
}

// Narrows a head's queries or keys to rows of `row` words, and returns their step. No sum of their products
// can pass 2^31. A word has a channel from each half of the head.
ALWAYS_INLINE float narrow_head(const float *in, ptrdiff_t stride, int depth, ptrdiff_t row, float *out) {
    Vec peaks = vec_set(0);
    FOR_EACH_VECTOR(c, lanes, depth, peaks = vec_max(peaks, peak_squares(in + c, stride, lanes)));
    const float step = sqrtf(vec_largest(peaks)) / MIN(sqrtf(2.1e9F / (float)depth), INT16_LIMIT);
    const Vec factor = vec_set(1 / step);
    for (int square = 0; square < SQUARES; square++, in += stride, out += row)
        FOR_EACH_VECTOR(at, lanes, depth / 2,
                        vec_store(out + at, paired(FORMAT_INT16, vec_load_some(in + at, lanes),
                                                   vec_load_some(in + depth / 2 + at, lanes), factor)));
    return step;
}

static inline void int16_logits(const AttentionHead *head, float *logits, float *scratch) {
    const ptrdiff_t stride = 3 * (ptrdiff_t)head->channels;
    const int words = head->depth / 2;
    const ptrdiff_t row = round_up(words, LINE);
    float *queries = scratch;
    float *keys = scratch + SQUARES * row;
    const float key_step = narrow_head(head->queries + head->channels, stride, head->depth, row, queries);
    transpose(queries, row, words, keys);
    const float query_step = narrow_head(head->queries, stride, head->depth, row, queries);
    float scales[SQUARES];
    for (int i = 0; i < SQUARES; i++)
        scales[i] = query_step * key_step;
    Product step = logits_product(head, words, logits);
    step.in = queries;
    step.in_stride = row;
    step.weights = keys;
    step.weight_scales = scales;
    product(&step);
}

static inline void attend_in_int16(const AttentionHead *head) {
    // 64 weights times values of these sizes stay below 2^31. A word has a square from each half of the
    // board.
    enum { WEIGHT_LIMIT = 8191, VALUE_LIMIT = 4095, WORDS = SQUARES / 2 };
    float *logits = head->scratch;
    float *weight_words = logits + (ptrdiff_t)SQUARES * SQUARES;
    float *value_words = weight_words + (ptrdiff_t)SQUARES * WORDS;
    int16_logits(head, logits, weight_words);

    float row_scales[SQUARES];
    for (ptrdiff_t row = 0; row < SQUARES; row++) {
        Vec weights[ROW_VECTORS];
        row_scales[row] = exponentials(logits + row * SQUARES, weights);
        UNROLLED for (ptrdiff_t i = 0; i < ROW_VECTORS / 2; i++)
            vec_store(weight_words + row * WORDS + i * VEC_WIDTH,
                      paired(FORMAT_INT16, weights[i], weights[i + ROW_VECTORS / 2], vec_set(WEIGHT_LIMIT)));
    }
    for (int row = 0; row < SQUARES; row++)
        row_scales[row] = (1.0F / WEIGHT_LIMIT) / row_scales[row];

    const ptrdiff_t stride = 3 * (ptrdiff_t)head->channels;
    const float *values = head->queries + 2 * (ptrdiff_t)head->channels;
    const ptrdiff_t value_row = round_up(head->depth, LINE);
    float scales[MAX_INT16_HEAD_DEPTH]; // One for each channel, since some dwarf the others.
    FOR_EACH_VECTOR(c, lanes, head->depth, {
        const Vec steps = vec_sqrt(peak_squares(values + c, stride, lanes)) * vec_set(1.0F / VALUE_LIMIT);
        const Vec factor = vec_set(1) / steps;
        vec_store(scales + c, steps);
        for (ptrdiff_t word = 0; word < WORDS; word++)
            vec_store(value_words + word * value_row + c,
                      paired(FORMAT_INT16, vec_load_some(values + word * stride + c, lanes),
                             vec_load_some(values + (word + WORDS) * stride + c, lanes), factor));
    });
    Product step = mixing_product(head, WORDS, weight_words);
    step.weights = value_words;
    step.weight_stride = value_row;
    step.weight_scales = scales;
    step.row_scales = row_scales;
    product(&step);
}
