// From floats to the narrower formats. A scale comes from one row or one board, and never from the batch: so
// a position's result does not depend on its neighbours.
#pragma once

#include <math.h>

#include "backends/cpu/kernels.h"
#include "simd/words.h"

// Keeps the scale of a row of zeros finite.
#define TINY 1e-30F

// The least int16 step for some rows at which no row's Euclidean length exceeds `length` steps, and no number
// exceeds INT16_LIMIT.
ALWAYS_INLINE float int16_scale(const float *in, int rows, int inputs, float length) {
    Vec peaks[2] = {vec_set(0), vec_set(0)};
    float longest = 0;
    for (; rows--; in += inputs) {
        Vec sums[2] = {vec_set(0), vec_set(0)};
        int at = 0;
        for (; at + 2 * VEC_WIDTH <= inputs; at += 2 * VEC_WIDTH) {
            UNROLLED for (int i = 0; i < 2; i++) {
                const Vec x = vec_load(in + at + i * VEC_WIDTH);
                sums[i] += x * x;
                peaks[i] = vec_max(peaks[i], x * x);
            }
        }
        for (; at < inputs; at += VEC_WIDTH) {
            const Vec x = vec_load_some(in + at, inputs - at);
            sums[0] += x * x;
            peaks[0] = vec_max(peaks[0], x * x);
        }
        const float sum = vec_sum(sums[0] + sums[1]);
        longest = longest > sum ? longest : sum;
    }
    const float by_peak = vec_largest(vec_max(peaks[0], peaks[1])) * (1.0F / INT16_LIMIT / INT16_LIMIT);
    const float by_length = longest * (1 / length / length);
    return sqrtf((by_peak > by_length ? by_peak : by_length) + TINY);
}

// Maps the row's range, widened to include zero, onto the 256 values of a byte. That is twice as fine as a
// range that is symmetric about zero after an activation, whose outputs are nearly all positive.
ALWAYS_INLINE RowScale int8_scale(const float *in, int inputs) {
    Vec low = vec_set(0);
    Vec high = vec_set(0);
    FOR_EACH_VECTOR(at, lanes, inputs, {
        low = vec_min(low, vec_load_some(in + at, lanes));
        high = vec_max(high, vec_load_some(in + at, lanes));
    });
    const float least = -vec_largest(-low);
    const float scale = (vec_largest(high) - least) * (1 / 254.0F) + TINY;
    // A whole number of steps, so that zero stays exact.
    return (RowScale){scale, scale * ((least / scale + ROUNDER) - ROUNDER - (INT8_IS_SIGNED ? -128.0F : 0))};
}

ALWAYS_INLINE RowScale narrow_row(Format format, const float *in, int inputs, float *words) {
    RowScale row = {1, 0};
    if (format == FORMAT_INT16)
        row.scale = int16_scale(in, 1, inputs, DENSE_LENGTH);
    else if (format == FORMAT_INT8)
        row = int8_scale(in, inputs);
    const Vec factor = vec_set(1 / row.scale);
    const Vec term = vec_set(ROUNDER - row.zero / row.scale);
    char *out = (char *)words;
    FOR_EACH_VECTOR(at, lanes, round_up(inputs, numbers_per_word(format)), {
        const Vec x = vec_load_some(in + at, MIN(lanes, inputs - (int)at));
        if (format == FORMAT_BF16)
            vec_store_low16(out + 2 * at, vec_of_words((words_of(x) + 0x8000) >> 16));
        else if (format == FORMAT_INT16)
            vec_store_low16(out + 2 * at, vec_fma(x, factor, term));
        else
            vec_store_low8(out + at, vec_fma(x, factor, term));
    });
    return row;
}
