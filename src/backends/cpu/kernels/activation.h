// Activation functions.
//
// Kernels fuse RELU into their stores, as a floor. The others follow in a pass over what was just written,
// which is still in cache: so the inner loops stay small.
#pragma once

#include <math.h>

#include "backends/cpu/kernels.h"
#include "simd/vec.h"

ALWAYS_INLINE Vec sigmoid(Vec x) {
    return vec_set(1) / (vec_set(1) + vec_exp(-x));
}

// x tanh(ln(1 + e^x)). From 20 on the factor is 1, and u would soon overflow.
ALWAYS_INLINE Vec mish(Vec x) {
    const Vec e = vec_exp(vec_min(vec_set(20), x));
    const Vec u = e * (e + vec_set(2));
    return x * (u / (u + vec_set(2)));
}

ALWAYS_INLINE Vec selu(Vec x) {
    const Vec below_zero = vec_exp(vec_min(vec_set(0), x)) - vec_set(1);
    return vec_set(1.05070098F) * vec_fma(vec_set(1.67326324F), below_zero, vec_max(vec_set(0), x));
}

#define APPLY(formula)                                                                                       \
    FOR_EACH_VECTOR(at, lanes, count, {                                                                      \
        const Vec x = vec_load_some(values + at, lanes);                                                     \
        vec_store_some(values + at, formula, lanes);                                                         \
    })

static void activate(float *values, ptrdiff_t count, Activation activation) {
    const Vec zero = vec_set(0);
    switch (activation) {
    case ACTIVATION_RELU:
        APPLY(vec_max(zero, x));
        break;
    case ACTIVATION_RELU_SQUARED:
        APPLY(vec_max(zero, x) * x);
        break;
    case ACTIVATION_MISH:
        APPLY(mish(x));
        break;
    case ACTIVATION_SWISH:
        APPLY(x * sigmoid(x));
        break;
    case ACTIVATION_SELU:
        APPLY(selu(x));
        break;
    case ACTIVATION_SIGMOID:
        APPLY(sigmoid(x));
        break;
    case ACTIVATION_TANH:
        APPLY(vec_fma(vec_set(2), sigmoid(x + x), vec_set(-1)));
        break;
    default:
        break;
    }
}

#undef APPLY

ALWAYS_INLINE Vec fused_floor(Activation activation) {
    return vec_set(activation == ACTIVATION_RELU ? 0 : -INFINITY);
}

// What is left to do after fused_floor().
ALWAYS_INLINE void activate_rest(float *values, ptrdiff_t count, Activation activation) {
    if (activation != ACTIVATION_NONE && activation != ACTIVATION_RELU)
        activate(values, count, activation);
}
