// AVX2 with AVX-VNNI. A processor with AVX-512 VNNI has the same instructions in another encoding, for which
// the build sets VNNI_ENCODING to nothing.
#pragma once

#define HAS_VNNI
#include "simd/vec_avx2.h"

#ifndef VNNI_ENCODING
#define VNNI_ENCODING "%{vex%} "
#endif

// These are assembly because with the intrinsics GCC 12 makes needless copies of the sums.
ALWAYS_INLINE Vec vnni_int16(Vec sums, Vec x, Vec w) {
    __asm__(VNNI_ENCODING "vpdpwssd %2, %1, %0" : "+x"(sums) : "x"(x), "x"(w));
    return sums;
}

ALWAYS_INLINE Vec vnni_int8(Vec sums, Vec x, Vec w) {
    __asm__(VNNI_ENCODING "vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(x), "x"(w));
    return sums;
}

#define vec_dot_int16 vnni_int16
#define vec_dot_int8 vnni_int8
