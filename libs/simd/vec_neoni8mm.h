// NEON with i8mm, whose smmla does twice the multiplications of a dot product: it adds the product of a block
// of 2 by 8 bytes and one of 8 by 2 to four sums.
#pragma once

#define NEON_TILE_ROWS 6 // The rows go in pairs.
#include "simd/vec_neon.h"

#define INT8_IS_BY_BLOCKS true

// Two words from each place.
ALWAYS_INLINE Vec vec_load_halves(const float *first, const float *second) {
    return vcombine_f32(vld1_f32(first), vld1_f32(second));
}

// From a word for each of four outputs in each vector, to both words of two outputs in each.
ALWAYS_INLINE void vec_interleave(Vec pair[2]) {
    const Vec first = vzip1q_f32(pair[0], pair[1]);
    pair[1] = vzip2q_f32(pair[0], pair[1]);
    pair[0] = first;
}

// `x` has two words of each of two rows, and `w` of two outputs. The sums are the first row's, then the
// second's.
ALWAYS_INLINE Vec vec_dot_blocks(Vec sums, Vec x, Vec w) {
    return vreinterpretq_f32_s32(
        vmmlaq_s32(vreinterpretq_s32_f32(sums), vreinterpretq_s8_f32(x), vreinterpretq_s8_f32(w)));
}

// From the blocks of four neighbouring outputs, to a vector for each row.
ALWAYS_INLINE void vec_blocks_to_rows(Vec *first, Vec *second) {
    const Vec first_row = vcombine_f32(vget_low_f32(*first), vget_low_f32(*second));
    *second = vcombine_f32(vget_high_f32(*first), vget_high_f32(*second));
    *first = first_row;
}
