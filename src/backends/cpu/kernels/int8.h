// Rounding a layer's inputs and weights to 8 bits.
//
// Plain rounding spends its 255 steps on a row's few largest numbers, and trained nets have channels that
// dwarf the rest. So two things are done to a row first, and the inverse of each to the weights. The balance
// (../balance.h) evens the channels out. A Hadamard rotation then spreads what still stands out over up to
// 128 channels.
//
// Where the processor wants unsigned inputs, they have 128 added. A panel of weights then begins with a row
// of starting sums, which take that off again.
//
// Without VNNI, x86 multiplies bytes into two 16-bit sums for each word, and widening them costs as much as
// the multiplication. With INT8_HAS_SHORT_SUMS they are widened only after SHORT_SUM_WORDS, and each such
// stretch has its own starting sums. Those sums may wrap around on the way, but the true result must fit 16
// bits. So the 16 inputs of one sum, and its 16 weights, are each kept to a Euclidean length of SHORT_LENGTH.
#pragma once

#include <assert.h>
#include <math.h>

#include "backends/cpu/kernels.h"
#include "simd/words.h"

// Rounding 16 numbers adds at most 2 to their length, and 181 squared is below 2^15.
enum { INT8_LIMIT = 127, SHORT_LENGTH = 179 };

ALWAYS_INLINE void hadamard4(Vec x[4]) {
    const Vec halves[4] = {x[0] + x[1], x[0] - x[1], x[2] + x[3], x[2] - x[3]};
    x[0] = halves[0] + halves[2];
    x[1] = halves[1] + halves[3];
    x[2] = halves[0] - halves[2];
    x[3] = halves[1] - halves[3];
}

// One stage of the rotation: each `count` numbers that are `step` apart are mixed.
ALWAYS_INLINE void mix(float *values, ptrdiff_t size, ptrdiff_t step, int count) {
    for (float *block = values; block < values + size; block += count * step) {
        for (float *at = block; at < block + step; at += VEC_WIDTH) {
            Vec x[4];
            UNROLLED for (int i = 0; i < count; i++) x[i] = vec_load(at + i * step);
            if (count == 4)
                hadamard4(x);
            UNROLLED for (int i = 0; i < count && count == 4; i++) vec_store(at + i * step, x[i]);
            if (count == 2) {
                vec_store(at, x[0] + x[1]);
                vec_store(at + step, x[0] - x[1]);
            }
        }
    }
}

// The rotation mixes whole lines and never the numbers within one, so that it too needs no shuffle. Its first
// stage mixes each run's four lines, and the caller has done that. This does the others, on runs of `run`
// floats. The result is the factor by which all stages together have enlarged the squared length.
ALWAYS_INLINE float mix_runs(float *values, int runs, ptrdiff_t run) {
    int mixed = 1;
    for (; mixed < 16 && runs % (4 * mixed) == 0; mixed *= 4)
        mix(values, runs * run, mixed * run, 4);
    if (runs % (2 * mixed) == 0) {
        mix(values, runs * run, mixed * run, 2);
        mixed *= 2;
    }
    return (float)(4 * mixed);
}

// Rounds four vectors times `factor`, and puts them into the four bytes of each word, with 128 added.
ALWAYS_INLINE WordVec unsigned_bytes(const float *first, ptrdiff_t step, Vec factor) {
    WordVec words = words_of(vec_fma(vec_load(first), factor, vec_set(ROUNDER + 128))) & 255;
    UNROLLED for (int i = 1; i < 4; i++) {
        const WordVec rounded = words_of(vec_fma(vec_load(first + i * step), factor, vec_set(ROUNDER + 128)));
        words += (i == 1 ? rounded & 255 : rounded) << 8 * i; // The last two shifts drop ROUNDER's bits.
    }
    return words;
}

// The least step at which a rotated row keeps the limits.
ALWAYS_INLINE float int8_step(const float *row, int size) {
    Vec peaks[2] = {vec_set(0), vec_set(0)};
    Vec longest = vec_set(0);
    for (const float *run = row; run < row + size; run += INT8_RUN) {
        UNROLLED for (ptrdiff_t lane = 0; lane < LINE; lane += VEC_WIDTH) {
            Vec squares[4];
            UNROLLED for (ptrdiff_t i = 0; i < 4; i++) {
                squares[i] = vec_load(run + i * LINE + lane) * vec_load(run + i * LINE + lane);
                peaks[i % 2] = vec_max(peaks[i % 2], squares[i]);
            }
#if INT8_HAS_SHORT_SUMS
            longest = vec_max(longest, vec_sums_of_eights(squares[0] + squares[1], squares[2] + squares[3]));
#endif
        }
    }
    const Vec by_peak = vec_max(peaks[0], peaks[1]) * vec_set(1.0F / INT8_LIMIT / INT8_LIMIT);
    return sqrtf(vec_largest(vec_max(longest * vec_set(1.0F / SHORT_LENGTH / SHORT_LENGTH), by_peak)) + TINY);
}

ALWAYS_INLINE void balance_run(const float *in, int count, Balance balance, ptrdiff_t first, float *row) {
    for (ptrdiff_t lane = 0; lane < LINE; lane += VEC_WIDTH) {
        Vec x[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            const int at = (int)lane + i * LINE;
            x[i] = vec_load_up_to(in + first + at, count - at);
            x[i] =
                vec_fma(x[i], vec_load(balance.factors + first + at), vec_load(balance.shifts + first + at));
        }
        hadamard4(x);
        UNROLLED for (int i = 0; i < 4; i++) vec_store(row + first + lane + i * LINE, x[i]);
    }
}

// Returns the row's scale.
ALWAYS_INLINE float narrow_int8_row(const float *in, int inputs, Balance balance, float *words) {
    _Alignas(LINE * sizeof(float)) float row[MAX_INT8_INPUTS];
    const int runs = divide_up(inputs, INT8_RUN);
    assert(runs > 0);
    for (int run = 0; run < runs; run++) {
        if (inputs - run * INT8_RUN >= INT8_RUN)
            balance_run(in, INT8_RUN, balance, (ptrdiff_t)run * INT8_RUN, row);
        else
            balance_run(in, inputs % INT8_RUN, balance, (ptrdiff_t)run * INT8_RUN, row);
    }
    mix_runs(row, runs, INT8_RUN);
    const float step = int8_step(row, runs * INT8_RUN);
    const Vec factor = vec_set(1 / step);
    for (const float *run = row; run < row + (ptrdiff_t)runs * INT8_RUN; run += INT8_RUN, words += LINE)
        for (int lane = 0; lane < LINE; lane += VEC_WIDTH)
            vec_store(words + lane, vec_of_words(unsigned_bytes(run + lane, LINE, factor) ^
                                                 (INT8_IS_SIGNED ? 0x80808080U : 0)));
    return step;
}

ALWAYS_INLINE void narrow_to_8(const float *in, int rows, int inputs, Balance balance, float *words,
                               float *scales) {
    for (; rows--; in += inputs, words += row_words(FORMAT_INT8, inputs))
        *scales++ = narrow_int8_row(in, inputs, balance, words);
}

// Below, `columns` are the weights of one vector of outputs: a Vec for each input.
enum { COLUMN_LINE = LINE * VEC_WIDTH, COLUMN_RUN = INT8_RUN * VEC_WIDTH };

// The least steps at which rotated columns keep the limits. vpmaddubsw saturates if the two weights of a
// 16-bit sum come to more than 128, since it multiplies them by up to 255.
ALWAYS_INLINE Vec int8_column_steps(const float *columns, int runs) {
    Vec peak = vec_set(0);
    Vec longest = vec_set(0);
    for (int half = 0; half < 2 * runs; half++, columns += 2 * COLUMN_LINE) {
#if INT8_HAS_SHORT_SUMS
        Vec length = vec_set(0);
#endif
        for (ptrdiff_t word = 0; word < LINE; word++) {
            const Vec a = vec_load(columns + word * VEC_WIDTH);
            const Vec b = vec_load(columns + word * VEC_WIDTH + COLUMN_LINE);
            peak = vec_max(peak, vec_max(a * a, b * b));
#if INT8_HAS_SHORT_SUMS
            peak = vec_max(peak, (a + b) * (a + b));
            length = length * vec_set(word % SHORT_SUM_WORDS ? 1 : 0) + a * a + b * b;
            longest = vec_max(longest, length);
#endif
        }
    }
    return vec_sqrt(vec_max(longest * vec_set(1.0F / SHORT_LENGTH / SHORT_LENGTH),
                            peak * vec_set(1.0F / INT8_LIMIT / INT8_LIMIT)) +
                    vec_set(TINY));
}

// Writes the columns' words with their starting sums, in rows that are `width` apart.
ALWAYS_INLINE void round_columns(const float *columns, int runs, Vec factor, float *out, ptrdiff_t width) {
    const int stretch = INT8_HAS_SHORT_SUMS ? SHORT_SUM_WORDS : runs * LINE;
    for (int first = 0; first < runs * LINE; first += stretch) {
        float *start = out;
        out += width;
        WordVec sums[2] = {{0}, {0}}; // Of the weights in each half of the words.
        for (ptrdiff_t word = first; word < first + stretch; word += 2, out += 2 * width) {
            const float *from = columns + word / LINE * COLUMN_RUN + word % LINE * VEC_WIDTH;
            Vec pair[2];
            UNROLLED for (ptrdiff_t i = 0; i < 2; i++) {
                pair[i] =
                    vec_of_words(unsigned_bytes(from + i * VEC_WIDTH, COLUMN_LINE, factor) ^ 0x80808080U);
                UNROLLED for (int byte = 0; byte < 4; byte++) sums[byte / 2] +=
                    signed_field(pair[i], 8, byte);
            }
#if INT8_IS_BY_BLOCKS
            vec_interleave(pair);
#endif
            vec_store(out, pair[0]);
            vec_store(out + width, pair[1]);
        }
#if INT8_HAS_SHORT_SUMS
        vec_store(start, vec_of_words((-(sums[0] << 7) & 0xffff) | -(sums[1] << 7) << 16));
#else
        vec_store(start, vec_of_words(INT8_IS_SIGNED ? (WordVec){0} : -((sums[0] + sums[1]) << 7)));
#endif
    }
}

static inline void pack_to_8(const PanelPacking *panel) {
    const int runs = divide_up(panel->inputs, INT8_RUN);
    float *columns = panel->scratch;
    for (ptrdiff_t first = 0; first < panel->width; first += VEC_WIDTH) {
        Vec offset = vec_set(0);
        for (ptrdiff_t i = 0; i < (ptrdiff_t)runs * INT8_RUN; i++) {
            Vec weight = vec_set(0);
            if (i < panel->inputs)
                weight =
                    vec_load(panel->from + i * panel->width + first) * vec_set(1 / panel->balance.factors[i]);
            offset -= weight * vec_set(panel->balance.shifts[i]);
            vec_store(columns + i * VEC_WIDTH, weight);
        }
        mix(columns, (ptrdiff_t)runs * COLUMN_RUN, COLUMN_LINE, 4);
        const float gain = mix_runs(columns, runs, COLUMN_RUN);
        const Vec steps = int8_column_steps(columns, runs);
        round_columns(columns, runs, vec_set(1) / steps, panel->words + first, panel->width);
        vec_store(panel->scales + first, steps * vec_set(1 / gain));
        vec_store(panel->offsets + first, offset);
    }
}
