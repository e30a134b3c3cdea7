// Integer dot products on x86 without VNNI, at either width. They are assembly, since compilers regroup the
// additions of the intrinsics, and then run out of registers.
#pragma once

ALWAYS_INLINE Vec pairwise_int16(Vec sums, Vec x, Vec w) {
    Vec pairs;
    __asm__("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
            : "+" DOT_REGISTER(sums), "=" DOT_REGISTER(pairs)
            : DOT_REGISTER(x), DOT_REGISTER(w));
    return sums;
}

// Each half of a lane has a 16-bit sum of its own. The multiplication saturates, and the addition wraps
// around.
ALWAYS_INLINE Vec pairwise_int8(Vec sums, Vec x, Vec w) {
    Vec pairs;
    __asm__("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
            : "+" DOT_REGISTER(sums), "=" DOT_REGISTER(pairs)
            : DOT_REGISTER(x), DOT_REGISTER(w));
    return sums;
}

// Adds both 16-bit sums of each lane to a 32-bit one in memory.
ALWAYS_INLINE void vec_add_shorts_to(Vec *totals, Vec shorts) {
    const union {
        uint32_t halves;
        float word;
    } ones = {0x00010001};
    __asm__("vpmaddwd %2, %1, %1\n\tvpaddd %0, %1, %1\n\tvmovups %1, %0"
            : "+m"(*totals), "+" DOT_REGISTER(shorts)
            : DOT_REGISTER(vec_set(ones.word)));
}

#define vec_dot_int16 pairwise_int16
#define vec_dot_int8 pairwise_int8
#define INT8_HAS_SHORT_SUMS true
