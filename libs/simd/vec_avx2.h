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

ALWAYS_INLINE float vec_largest(Vec v) {
    v = vec_max(v, _mm256_permute2f128_ps(v, v, 1));
    v = vec_max(v, _mm256_permute_ps(v, 0x4e));
    return _mm256_cvtss_f32(vec_max(v, _mm256_permute_ps(v, 0xb1)));
}

ALWAYS_INLINE void avx2_store_low16(void *target, Vec v) {
    const __m256i halves = _mm256_shuffle_epi8((__m256i)v, _mm256_set1_epi64x(0x0d0c090805040100));
    _mm_storeu_si128(target, _mm256_castsi256_si128(_mm256_permute4x64_epi64(halves, 0x08)));
}

ALWAYS_INLINE void avx2_store_low8(void *target, Vec v) {
    const __m256i bytes = _mm256_shuffle_epi8((__m256i)v, _mm256_set1_epi32(0x0c080400));
    _mm_storel_epi64(target,
                     _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)));
}

#define vec_store_low16 avx2_store_low16
#define vec_store_low8 avx2_store_low8

#ifndef HAS_VNNI
#define DOT_REGISTER "x"
#include "simd/x86_dot.h"
#endif
