// A Vec's lanes as 32-bit words that hold narrower numbers: two int16 or bf16, or four int8, the first in the
// low bits. An instruction set may supply its own dot products; the portable ones here say what they must
// compute.
#pragma once

#include <string.h>

#include "simd/vec.h"

typedef float FloatVec __attribute__((vector_size(sizeof(Vec))));
typedef int32_t IntVec __attribute__((vector_size(sizeof(Vec))));
typedef uint32_t WordVec __attribute__((vector_size(sizeof(Vec))));

ALWAYS_INLINE WordVec words_of(Vec v) {
    WordVec words;
    memcpy(&words, &v, sizeof words);
    return words;
}

ALWAYS_INLINE Vec vec_of_words(WordVec words) {
    Vec v;
    memcpy(&v, &words, sizeof v);
    return v;
}

// The lanes hold int32, and become floats of that value.
ALWAYS_INLINE Vec vec_from_integers(Vec v) {
    return vec_of_words((WordVec) __builtin_convertvector((IntVec)words_of(v), FloatVec));
}

// Adding this to a float below 2^22 leaves the nearest integer in the sum's low bits, in two's complement.
#define ROUNDER 0x1.8p23F

// Keeps the scale of a row of zeros finite.
#define TINY 1e-30F

// These two round x * factor to an int16, in one half of each word. The other half is of no use. For the high
// half the factor must be 65536 times as large. Converting keeps clear of the multipliers, which a shift does
// not.
ALWAYS_INLINE Vec int16_in_low_half(Vec x, Vec factor) {
    return vec_fma(x, factor, vec_set(ROUNDER));
}

ALWAYS_INLINE Vec int16_in_high_half(Vec x, Vec factor) {
    const FloatVec scaled = (FloatVec)words_of(vec_fma(x, factor, vec_set(32768)));
    return vec_of_words((WordVec) __builtin_convertvector(scaled, IntVec));
}

#ifndef vec_join_halves
ALWAYS_INLINE Vec vec_join_halves(Vec low, Vec high) {
    return vec_of_words((words_of(low) & 0xffff) | (words_of(high) & 0xffff0000));
}
#endif

// The field of that width and number, with its sign.
ALWAYS_INLINE WordVec signed_field(Vec v, int bits, int number) {
    return (WordVec)((IntVec)(words_of(v) << (32 - bits - bits * number)) >> (32 - bits));
}

// Each adds the products of a lane's numbers to that lane of `sums`, which holds an int32 or, for bf16, a
// float.
#ifndef vec_dot_int16
ALWAYS_INLINE Vec vec_dot_int16(Vec sums, Vec x, Vec w) {
    return vec_of_words(words_of(sums) + signed_field(x, 16, 0) * signed_field(w, 16, 0) +
                        signed_field(x, 16, 1) * signed_field(w, 16, 1));
}
#endif

// The weights are signed, and the inputs unsigned.
#ifndef vec_dot_int8
ALWAYS_INLINE Vec vec_dot_int8(Vec sums, Vec x, Vec w) {
    WordVec total = words_of(sums);
    UNROLLED for (int i = 0; i < 4; i++) total += (words_of(x) >> 8 * i & 255) * signed_field(w, 8, i);
    return vec_of_words(total);
}
#endif

#ifndef vec_dot_bf16
ALWAYS_INLINE Vec vec_dot_bf16(Vec sums, Vec x, Vec w) {
    sums = vec_fma(vec_of_words(words_of(x) << 16), vec_of_words(words_of(w) << 16), sums);
    return vec_fma(vec_of_words(words_of(x) & 0xffff0000), vec_of_words(words_of(w) & 0xffff0000), sums);
}
#endif

#ifndef INT8_HAS_SHORT_SUMS
#define INT8_HAS_SHORT_SUMS                                                                                  \
    false // Whether vec_dot_int8() keeps an int16 sum for each half of a lane instead.
#endif
#ifndef INT8_IS_BY_BLOCKS
#define INT8_IS_BY_BLOCKS false // Whether there is vec_dot_blocks(), which is faster.
#endif
#ifndef INT8_IS_SIGNED
#define INT8_IS_SIGNED false // Whether vec_dot_int8() reads the inputs as signed too.
#endif
