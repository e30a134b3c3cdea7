// Activation functions.
//
// Kernels fuse RELU into their stores, as a floor. The others follow in a pass over what was just written,
// which is still in cache: so the inner loops stay small.
#pragma once

#include <math.h>

#include "backends/cpu/kernels.h"
#include "simd/vec.h"

// After vec.h, which it builds on.
#include "backends/math/activations.h"

// In place, on rows that are `stride` apart. Each activation gets a loop of its own, in which it is a
// constant.
__attribute__((noinline)) static void activate_rows(float *values, ptrdiff_t stride, int rows,
                                                    ptrdiff_t count, Activation activation) {
    UNROLLED for (int constant = ACTIVATION_RELU; constant < ACTIVATION_COUNT; constant++) {
        for (; constant == (int)activation && rows > 0; rows--, values += stride)
            FOR_EACH_VECTOR(
                at, lanes, count,
                vec_store_some(values + at, activated(vec_load_some(values + at, lanes), constant), lanes));
    }
}

static inline void activate(float *values, ptrdiff_t count, Activation activation) {
    activate_rows(values, 0, 1, count, activation);
}

ALWAYS_INLINE Vec fused_floor(Activation activation) {
    return vec_set(activation == ACTIVATION_RELU ? 0 : -INFINITY);
}

// What is left to do after fused_floor().
ALWAYS_INLINE void activate_rest(float *values, ptrdiff_t count, Activation activation) {
    if (activation != ACTIVATION_NONE && activation != ACTIVATION_RELU)
        activate(values, count, activation);
}
