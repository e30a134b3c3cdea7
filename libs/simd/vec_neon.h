// NEON on 64-bit Arm: 32 registers of 4 floats.
#pragma once

#include <arm_neon.h>

#include "base/common.h"

typedef float32x4_t Vec;

#ifndef NEON_TILE_ROWS
#define NEON_TILE_ROWS 5
#endif

enum { VEC_WIDTH = 4, TILE_ROWS = NEON_TILE_ROWS, TILE_VECTORS = 4 };

#define vec_set vdupq_n_f32
#define vec_load vld1q_f32
#define vec_store vst1q_f32
#define vec_fma(a, b, c) vfmaq_f32(c, a, b)
#define vec_max vmaxq_f32
#define vec_min vminq_f32
#define vec_sqrt vsqrtq_f32
#define vec_round vrndnq_f32
#define vec_pair_sums vpaddq_f32
#define vec_sum vaddvq_f32
#define vec_largest vmaxvq_f32

ALWAYS_INLINE Vec vec_load_masked(const float *source, int count) {
    return (Vec){count > 0 ? source[0] : 0, count > 1 ? source[1] : 0, count > 2 ? source[2] : 0, 0};
}

ALWAYS_INLINE void vec_store_masked(float *target, Vec v, int count) {
    for (int lane = 0; lane < count; lane++)
        target[lane] = v[lane];
}

ALWAYS_INLINE Vec vec_times_power_of_two(Vec v, Vec exponent) {
    return v * vreinterpretq_f32_s32(vshlq_n_s32(vaddq_s32(vcvtq_s32_f32(exponent), vdupq_n_s32(127)), 23));
}

ALWAYS_INLINE Vec neon_int16(Vec sums, Vec x, Vec w) {
    const int16x8_t a = vreinterpretq_s16_f32(x);
    const int16x8_t b = vreinterpretq_s16_f32(w);
    const int32x4_t pairs = vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
    return vreinterpretq_f32_s32(vaddq_s32(vreinterpretq_s32_f32(sums), pairs));
}

#define vec_dot_int16 neon_int16

#ifdef __ARM_FEATURE_DOTPROD
ALWAYS_INLINE Vec neon_int8(Vec sums, Vec x, Vec w) {
    return vreinterpretq_f32_s32(
        vdotq_s32(vreinterpretq_s32_f32(sums), vreinterpretq_s8_f32(x), vreinterpretq_s8_f32(w)));
}

#define vec_dot_int8 neon_int8
#define INT8_IS_SIGNED true
#endif
