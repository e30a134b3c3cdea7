// AVX2 with FMA: 16 registers of 8 floats.
#pragma once

#include <immintrin.h>

#include "base/common.h"

typedef __m256 Vec;

enum { VEC_WIDTH = 8, TILE_ROWS = 6, TILE_VECTORS = 2 };

#define vec_set _mm256_set1_ps
#define vec_load _mm256_loadu_ps
#define vec_store _mm256_storeu_ps
#define vec_fma _mm256_fmadd_ps
#define vec_max _mm256_max_ps
#define vec_min _mm256_min_ps
#define vec_sqrt _mm256_sqrt_ps

ALWAYS_INLINE __m256i first_lanes(int count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

ALWAYS_INLINE Vec vec_load_masked(const float *source, int count) {
    return _mm256_maskload_ps(source, first_lanes(count));
}

ALWAYS_INLINE void vec_store_masked(float *target, Vec v, int count) {
    _mm256_maskstore_ps(target, first_lanes(count), v);
}

ALWAYS_INLINE Vec vec_round(Vec v) {
    return _mm256_round_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

ALWAYS_INLINE Vec vec_times_power_of_two(Vec v, Vec exponent) {
    const __m256i biased = _mm256_add_epi32(_mm256_cvtps_epi32(exponent), _mm256_set1_epi32(127));
    return v * _mm256_castsi256_ps(_mm256_slli_epi32(biased, 23));
}

ALWAYS_INLINE float vec_sum(Vec v) {
    v += _mm256_permute2f128_ps(v, v, 1);
    v += _mm256_permute_ps(v, 0x4e);
    return _mm256_cvtss_f32(v + _mm256_permute_ps(v, 0xb1));
}

ALWAYS_INLINE Vec vec_pair_sums(Vec a, Vec b) {
    const Vec sums = _mm256_shuffle_ps(a, b, 0x88) + _mm256_shuffle_ps(a, b, 0xdd);
    return (Vec)_mm256_permute4x64_pd((__m256d)sums, 0xd8);
}

// The sum of each eight lanes of `a` and of `b`. Each sum fills four lanes.
ALWAYS_INLINE Vec vec_sums_of_eights(Vec a, Vec b) {
    Vec v = _mm256_blend_ps(a, b, 0xf0) + _mm256_permute2f128_ps(a, b, 0x21);
    v += _mm256_permute_ps(v, 0x4e);
    return v + _mm256_permute_ps(v, 0xb1);
}

ALWAYS_INLINE float vec_largest(Vec v) {
    v = vec_max(v, _mm256_permute2f128_ps(v, v, 1));
    v = vec_max(v, _mm256_permute_ps(v, 0x4e));
    return _mm256_cvtss_f32(vec_max(v, _mm256_permute_ps(v, 0xb1)));
}

#define vec_join_halves(low, high) ((Vec)_mm256_blend_epi16((__m256i)(low), (__m256i)(high), 0xaa))

#ifndef HAS_VNNI
#define DOT_REGISTER "x"
#include "simd/x86_dot.h"
#endif
