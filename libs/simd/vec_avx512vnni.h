// AVX-512 with VNNI, and with BF16, whose product is built apart and chosen apart.
#pragma once

#define HAS_VNNI
#include "simd/vec_avx512.h"

// As assembly, since GCC 12 copies the sums around the intrinsics.
#define DOT_INSTRUCTION(name)                                                                                \
    ALWAYS_INLINE Vec name(Vec sums, Vec x, Vec w) {                                                         \
        __asm__(#name " %2, %1, %0" : "+v"(sums) : "v"(x), "v"(w));                                          \
        return sums;                                                                                         \
    }

DOT_INSTRUCTION(vpdpwssd)
DOT_INSTRUCTION(vpdpbusd)
DOT_INSTRUCTION(vdpbf16ps)

#define vec_dot_int16 vpdpwssd
#define vec_dot_int8 vpdpbusd
#define vec_dot_bf16 vdpbf16ps
