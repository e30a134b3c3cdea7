// Plain C: vectors of one float. It is the reference for the other instruction sets.
#pragma once

#include <math.h>

#include "base/common.h"

typedef float Vec;

// A matrix product keeps TILE_ROWS by TILE_VECTORS sums in registers.
enum { VEC_WIDTH = 1, TILE_ROWS = 4, TILE_VECTORS = 8 };

#define VEC_EXACT_EXP expf
#define vec_sqrt sqrtf

ALWAYS_INLINE Vec vec_set(float value) {
    return value;
}

// No alignment is needed.
ALWAYS_INLINE Vec vec_load(const float *source) {
    return *source;
}

ALWAYS_INLINE void vec_store(float *target, Vec v) {
    *target = v;
}

ALWAYS_INLINE Vec vec_load_masked(const float *source, int count) {
    return count > 0 ? *source : 0;
}

ALWAYS_INLINE void vec_store_masked(float *target, Vec v, int count) {
    if (count > 0)
        *target = v;
}

ALWAYS_INLINE Vec vec_fma(Vec a, Vec b, Vec c) {
    return a * b + c;
}

// If either is NaN these give `b`, as x86 does. So put the data second, and a NaN is passed on.
ALWAYS_INLINE Vec vec_max(Vec a, Vec b) {
    return a > b ? a : b;
}

ALWAYS_INLINE Vec vec_min(Vec a, Vec b) {
    return a < b ? a : b;
}

// The sums of neighbouring lanes: first those of `a`, and then those of `b`.
ALWAYS_INLINE Vec vec_pair_sums(Vec a, Vec b) {
    return a + b;
}

// The sum of the lanes, and the largest of them.
ALWAYS_INLINE float vec_sum(Vec v) {
    return v;
}

ALWAYS_INLINE float vec_largest(Vec v) {
    return v;
}
