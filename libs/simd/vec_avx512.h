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

#define vec_store_low16(target, v) _mm256_storeu_si256((void *)(target), _mm512_cvtepi32_epi16((__m512i)(v)))
#define vec_store_low8(target, v) _mm_storeu_si128((void *)(target), _mm512_cvtepi32_epi8((__m512i)(v)))

#ifndef HAS_VNNI
#define DOT_REGISTER "v"
#include "simd/x86_dot.h"
#endif
