// Vectors of four, which every 64-bit processor has, for code that is compiled only once.
#pragma once

#include <string.h>

#include "base/common.h"

typedef float Floats __attribute__((vector_size(16)));
typedef int32_t Ints __attribute__((vector_size(16))); // A comparison gives -1 where it holds, and else 0.

ALWAYS_INLINE Floats floats_load(const float *source) {
    Floats v;
    memcpy(&v, source, sizeof v);
    return v;
}

ALWAYS_INLINE Ints ints_choose(Ints condition, Ints a, Ints b) {
    return (condition & a) | (~condition & b);
}

#ifdef __SSE__
#define floats_max __builtin_ia32_maxps
#define floats_min __builtin_ia32_minps
#else
#define floats_max(a, b) (Floats) ints_choose((a) > (b), (Ints)(a), (Ints)(b))
#define floats_min(a, b) (Floats) ints_choose((a) < (b), (Ints)(a), (Ints)(b))
#endif
