// The activation functions, for CPUs and GPUs alike. Whoever includes this has defined Vec and its
// primitives.
#pragma once

#include "net/activation.h"

ALWAYS_INLINE Vec sigmoid(Vec x) {
    return vec_divide(vec_set(1), vec_set(1) + vec_exp(-x));
}

// x tanh(ln(1 + e^x)). The exponent is capped at 20: there the tanh is 1 already, and u would soon overflow.
ALWAYS_INLINE Vec mish(Vec x) {
    const Vec e = vec_exp(vec_min(vec_set(20), x));
    const Vec u = e * (e + vec_set(2));
    return x * vec_divide(u, u + vec_set(2));
}

ALWAYS_INLINE Vec selu(Vec x) {
    const Vec below_zero = vec_exp(vec_min(vec_set(0), x)) - vec_set(1);
    return vec_set(1.05070098F) * vec_fma(vec_set(1.67326324F), below_zero, vec_max(vec_set(0), x));
}

ALWAYS_INLINE Vec activated(Vec x, int activation) {
    switch (activation) {
    case ACTIVATION_RELU:
        return vec_max(vec_set(0), x);
    case ACTIVATION_RELU_SQUARED:
        return vec_max(vec_set(0), x) * x;
    case ACTIVATION_MISH:
        return mish(x);
    case ACTIVATION_SWISH:
        return x * sigmoid(x);
    case ACTIVATION_SELU:
        return selu(x);
    case ACTIVATION_SIGMOID:
        return sigmoid(x);
    case ACTIVATION_TANH:
        return vec_fma(vec_set(2), sigmoid(x + x), vec_set(-1));
    default:
        return x;
    }
}
