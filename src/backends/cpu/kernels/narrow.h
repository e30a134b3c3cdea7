// From floats to the 16-bit formats. A scale comes from one row or one board, and never from the batch: so
// a position's result does not depend on its neighbours.
#pragma once

#include <math.h>

#include "backends/cpu/kernels.h"
#include "simd/words.h"

// Words with `low` in their first half and `high` in their second. Only int16 has the factor.
ALWAYS_INLINE Vec paired(Format format, Vec low, Vec high, Vec factor) {
    if (format == FORMAT_BF16)
        return vec_join_halves(vec_of_words((words_of(low) + 0x8000) >> 16),
                               vec_of_words(words_of(high) + 0x8000));
    return vec_join_halves(int16_in_low_half(low, factor), int16_in_high_half(high, factor * vec_set(65536)));
}

// Runs the statement for each vector of words that a row of `total` floats narrows to. The words' first
// halves come from `low` floats at `at`, and their second halves from `high` floats a line further on. In the
// last run those counts may be 0 or less, and elsewhere they are constants.
#define FOR_EACH_WORD_VECTOR(at, total, low, high, ...)                                                      \
    for (int run_ = 0; run_ < (total); run_ += INT16_RUN) {                                                  \
        for (int at = run_; (at) < run_ + LINE; (at) += VEC_WIDTH) {                                         \
            if (run_ + INT16_RUN <= (total) || (total) % INT16_RUN == 0) {                                   \
                const int low = VEC_WIDTH;                                                                   \
                const int high = VEC_WIDTH;                                                                  \
                __VA_ARGS__;                                                                                 \
            } else {                                                                                         \
                const int low = (total) - (at);                                                              \
                const int high = (low)-LINE;                                                                 \
                __VA_ARGS__;                                                                                 \
            }                                                                                                \
        }                                                                                                    \
    }

// The word whose first half holds that input.
ALWAYS_INLINE int word_of(int input) {
    return input / INT16_RUN * LINE + input % LINE;
}

// The sum of its lanes is the squared length of the row.
ALWAYS_INLINE Vec squares_of(const float *row, int count) {
    Vec sums[2] = {vec_set(0), vec_set(0)};
    for (; count >= 2 * VEC_WIDTH; count -= 2 * VEC_WIDTH)
        UNROLLED for (int i = 0; i < 2; i++, row += VEC_WIDTH) sums[i] =
            vec_fma(vec_load(row), vec_load(row), sums[i]);
    FOR_EACH_VECTOR(at, lanes, count,
                    sums[0] =
                        vec_fma(vec_load_some(row + at, lanes), vec_load_some(row + at, lanes), sums[0]));
    return sums[0] + sums[1];
}

// A few rows at a time, so that one vector of roots and divisions serves them all.
ALWAYS_INLINE void narrow_to_16(Format format, const float *in, int rows, int inputs, float *words,
                                float *scales) {
    for (int first = 0; first < rows; first += VEC_WIDTH) {
        const int count = MIN(rows - first, VEC_WIDTH);
        float factors[VEC_WIDTH];
        if (format == FORMAT_INT16) {
            Vec squares[VEC_WIDTH];
            for (ptrdiff_t r = 0; r < VEC_WIDTH; r++)
                squares[r] = r < count ? squares_of(in + r * inputs, inputs) : vec_set(0);
            const Vec steps =
                vec_sqrt(vec_fma(vec_sum_of_each(squares),
                                 vec_set(1.0F / DENSE_INPUT_LENGTH / DENSE_INPUT_LENGTH), vec_set(TINY)));
            vec_store_some(scales + first, steps, count);
            vec_store(factors, vec_set(1) / steps);
        }
        for (int r = 0; r < count; r++, in += inputs, words += row_words(format, inputs)) {
            const Vec factor = vec_set(format == FORMAT_INT16 ? factors[r] : 1);
            FOR_EACH_WORD_VECTOR(
                at, inputs, low, high,
                vec_store(words + word_of(at), paired(format, vec_load_up_to(in + at, low),
                                                      vec_load_up_to(in + at + LINE, high), factor)))
        }
    }
}

static inline void pack_to_16(Format format, const PanelPacking *panel) {
    const ptrdiff_t width = panel->width;
    for (ptrdiff_t first = 0; first < width; first += VEC_WIDTH) {
        const float *from = panel->from + first;
        Vec steps = vec_set(1);
        if (format == FORMAT_INT16) {
            Vec peak = vec_set(0);
            Vec sum = vec_set(0);
            for (ptrdiff_t i = 0; i < panel->inputs; i++) {
                const Vec square = vec_load(from + i * width) * vec_load(from + i * width);
                peak = vec_max(peak, square);
                sum += square;
            }
            steps = vec_sqrt(vec_max(peak * vec_set(1.0F / INT16_LIMIT / INT16_LIMIT),
                                     sum * vec_set(1 / panel->length / panel->length)) +
                             vec_set(TINY));
            vec_store(panel->scales + first, steps);
        }
        const Vec factor = vec_set(1) / steps;
        for (ptrdiff_t word = 0; word < row_words(format, panel->inputs); word++) {
            const ptrdiff_t i = word + word / LINE * LINE;
            const Vec low = i < panel->inputs ? vec_load(from + i * width) : vec_set(0);
            const Vec high = i + LINE < panel->inputs ? vec_load(from + (i + LINE) * width) : vec_set(0);
            vec_store(panel->words + word * width + first, paired(format, low, high, factor));
        }
    }
}
