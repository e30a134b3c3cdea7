// IEEE 754 half precision, for hosts that have no instruction for it.
#pragma once

#include <math.h>
#include <string.h>

#include "base/common.h"

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_half(uint16_t half) {
    const uint32_t magnitude = half & 0x7fffU;
    float value = NAN;
    if (magnitude == 0x7c00)
        value = INFINITY;
    else if (magnitude < 0x7c00) // Scaling moves the exponent's bias from 15 to 127, for subnormals too.
        value = float_from_bits(magnitude << 13) * 0x1p112F;
    return half & 0x8000 ? -value : value;
}

// To the nearest, ties to even.
static inline uint16_t half_from_float(float value) {
    const uint32_t sign = bits_of_float(value) >> 16 & 0x8000;
    const float magnitude = fabsf(value);
    if (!(magnitude < 65520))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    if (magnitude < 0x1p-14F) // The last place of 0.5 is that of a subnormal half, so the sum rounds it.
        return (uint16_t)(sign | (bits_of_float(magnitude + 0.5F) - bits_of_float(0.5F)));
    const uint32_t bits = bits_of_float(magnitude) - (112U << 23);
    return (uint16_t)(sign | (bits + 0xfff + (bits >> 13 & 1)) >> 13);
}

// Bfloat16 is the upper half of a float.
static inline float float_from_bfloat(uint16_t bfloat) {
    return float_from_bits((uint32_t)bfloat << 16);
}

// To the nearest, ties to even. The value must not be a NaN.
static inline uint16_t bfloat_from_float(float value) {
    const uint32_t bits = bits_of_float(value);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}
