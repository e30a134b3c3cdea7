// Integer dot products on x86 without VNNI, at either width. They are assembly, since compilers regroup the
// additions of the intrinsics, and then run out of registers.
#pragma once

ALWAYS_INLINE Vec pairwise_int16(Vec sums, Vec x, Vec w) {
    Vec pairs;
    __asm__("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
            : "+" DOT_REGISTER(sums), "=&" DOT_REGISTER(pairs)
            : DOT_REGISTER(x), DOT_REGISTER(w));
    return sums;
}

#define FOUR_ONES 0x0001000100010001

ALWAYS_INLINE Vec pairwise_int8(Vec sums, Vec x, Vec w) {
    typedef int16_t Shorts __attribute__((vector_size(sizeof(Vec))));
    static const union {
        uint64_t quarters[8];
        Shorts all;
    } ONES = {{FOUR_ONES, FOUR_ONES, FOUR_ONES, FOUR_ONES, FOUR_ONES, FOUR_ONES, FOUR_ONES, FOUR_ONES}};
    Vec pairs;
    __asm__("vpmaddubsw %3, %2, %1\n\tvpmaddwd %4, %1, %1\n\tvpaddd %1, %0, %0"
            : "+" DOT_REGISTER(sums), "=&" DOT_REGISTER(pairs)
            : DOT_REGISTER(x), DOT_REGISTER(w), "m"(ONES.all));
    return sums;
}

#define vec_dot_int16 pairwise_int16
#define vec_dot_int8 pairwise_int8
#define INT8_WEIGHT_LIMIT 64 // vpmaddubsw saturates at 16 bits, and 2 * 255 * 64 still fits.
