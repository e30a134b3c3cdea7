// Vectors of four, which every 64-bit processor has, whatever instruction set the code is compiled for.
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

// Transposes a block of 4 by 4. The strides are those between rows. Compilers make shuffles of these lists.
ALWAYS_INLINE void floats_transpose(const float *in, ptrdiff_t in_stride, float *out, ptrdiff_t out_stride) {
    Floats rows[4];
    _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++) rows[i] = floats_load(in + i * in_stride);
    _Pragma("GCC unroll 2") for (int round = 0; round < 2; round++) {
        const Floats a = rows[0];
        const Floats b = rows[1];
        const Floats c = rows[2];
        const Floats d = rows[3];
        rows[0] = (Floats){a[0], c[0], a[1], c[1]};
        rows[1] = (Floats){a[2], c[2], a[3], c[3]};
        rows[2] = (Floats){b[0], d[0], b[1], d[1]};
        rows[3] = (Floats){b[2], d[2], b[3], d[3]};
    }
    _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)
        memcpy(out + i * out_stride, &rows[i], sizeof(Floats));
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
