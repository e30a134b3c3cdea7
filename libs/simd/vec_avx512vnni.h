// AVX-512 with VNNI. The bf16 dot product is here too, though it needs AVX-512 BF16: the kernels that use it
// are a table of their own, which is chosen only where the processor has that.
#pragma once

#define HAS_VNNI
#include "simd/vec_avx512.h"

// These are assembly because with the intrinsics GCC 12 makes needless copies of the sums.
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
