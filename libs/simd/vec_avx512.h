// AVX-512: 32 registers of 16 floats.
#pragma once

#include <immintrin.h>

#include "base/common.h"

typedef __m512 Vec;

enum { VEC_WIDTH = 16, TILE_ROWS = 6, TILE_VECTORS = 4 };

#define vec_set _mm512_set1_ps
#define vec_load _mm512_loadu_ps
#define vec_store _mm512_storeu_ps
#define vec_fma _mm512_fmadd_ps
#define vec_max _mm512_max_ps
#define vec_min _mm512_min_ps
#define vec_sqrt _mm512_sqrt_ps
#define vec_times_power_of_two _mm512_scalef_ps
#define vec_sum _mm512_reduce_add_ps
#define vec_largest _mm512_reduce_max_ps

ALWAYS_INLINE __mmask16 first_lanes(int count) {
    return (__mmask16)((1U << count) - 1);
}

ALWAYS_INLINE Vec vec_load_masked(const float *source, int count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), source);
}

ALWAYS_INLINE void vec_store_masked(float *target, Vec v, int count) {
    _mm512_mask_storeu_ps(target, first_lanes(count), v);
}

ALWAYS_INLINE Vec vec_round(Vec v) {
    return _mm512_cvtepi32_ps(_mm512_cvtps_epi32(v));
}

ALWAYS_INLINE Vec vec_pair_sums(Vec a, Vec b) {
    const __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    return _mm512_permutex2var_ps(a, even, b) +
           _mm512_permutex2var_ps(a, _mm512_add_epi32(even, _mm512_set1_epi32(1)), b);
}

// The sum of each eight lanes of `a` and of `b`. Each sum fills four lanes.
ALWAYS_INLINE Vec vec_sums_of_eights(Vec a, Vec b) {
    Vec v = _mm512_shuffle_f32x4(a, b, 0x88) + _mm512_shuffle_f32x4(a, b, 0xdd);
    v += _mm512_permute_ps(v, 0x4e);
    return v + _mm512_permute_ps(v, 0xb1);
}

#define vec_join_halves(low, high) ((Vec)_mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)(low), (__m512i)(high)))

#ifndef HAS_VNNI
#define DOT_REGISTER "v"
#include "simd/x86_dot.h"
#endif
