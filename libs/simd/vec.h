// Vectors of floats, for code that is compiled once for each instruction set. SIMD_HEADER names the file
// that supplies the primitives; vec_c.h says what each one does. +, -, * and / work on a Vec directly.
#pragma once

#include SIMD_HEADER

// The outputs of a tile of a matrix product.
enum { PANEL = TILE_VECTORS * VEC_WIDTH };

// The first `count` lanes only. The others load as zero, and their memory is not touched.
ALWAYS_INLINE Vec vec_load_some(const float *source, int count) {
    return count >= VEC_WIDTH ? vec_load(source) : vec_load_masked(source, count);
}

// The same, for a count that may also be 0 or less.
ALWAYS_INLINE Vec vec_load_up_to(const float *source, int count) {
    return count > 0 ? vec_load_some(source, count) : vec_set(0);
}

ALWAYS_INLINE void vec_store_some(float *target, Vec v, int count) {
    if (count >= VEC_WIDTH)
        vec_store(target, v);
    else
        vec_store_masked(target, v, count);
}

// With zeros after the first `count` lanes.
ALWAYS_INLINE Vec vec_first_lanes(Vec v, int count) {
    if (count >= VEC_WIDTH)
        return v;
    float lanes[VEC_WIDTH];
    vec_store(lanes, v);
    return vec_load_masked(lanes, count);
}

// Runs the statement for each vector of `total` floats, with `at` its offset and `lanes` its size. Whole
// vectors get a copy of the statement in which `lanes` is a constant, and so pay nothing for the last one.
#define FOR_EACH_VECTOR(at, lanes, total, ...)                                                               \
    do {                                                                                                     \
        ptrdiff_t at = 0;                                                                                    \
        for (; (at) + VEC_WIDTH <= (total); (at) += VEC_WIDTH) {                                             \
            const int lanes = VEC_WIDTH;                                                                     \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        if (VEC_WIDTH > 1 && (at) < (total)) {                                                               \
            const int lanes = (int)((total) - (at)) & (VEC_WIDTH - 1);                                       \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)

// It takes an integer, because the address may lie outside any object, which C does not allow a pointer to
// do.
ALWAYS_INLINE void vec_prefetch(uintptr_t address) {
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

// For loops with a small constant count, whose arrays must end up in registers.
#ifdef KEEP_LOOPS
#define UNROLLED _Pragma("GCC unroll 1")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

// Lane i of the result is the sum of the lanes of parts[i]. The parts are used up.
ALWAYS_INLINE Vec vec_sum_of_each(Vec parts[VEC_WIDTH]) {
    UNROLLED for (int i = 0; i + 1 < VEC_WIDTH; i++) parts[i] =
        vec_pair_sums(parts[2 * i % VEC_WIDTH], parts[(2 * i + 1) % VEC_WIDTH]);
    return parts[MAX(VEC_WIDTH - 2, 0)];
}

ALWAYS_INLINE Vec vec_divide(Vec a, Vec b) {
    return a / b;
}

// e^x to two units in the last place, for x from -87 to 87, where the result is a normal number.
ALWAYS_INLINE Vec vec_exp_in_range(Vec x) {
#ifdef VEC_EXACT_EXP
    return VEC_EXACT_EXP(x);
#else
    // e^x = 2^n e^r, with |r| at most ln(2) / 2. ln(2) comes in two parts, so that r is exact.
    const Vec n = vec_round(x * vec_set(1.44269504F));
    const Vec r = vec_fma(n, vec_set(-1.42860682e-6F), vec_fma(n, vec_set(-0.693145752F), x));
    Vec series = vec_set(1.0F / 720);
    series = vec_fma(series, r, vec_set(1.0F / 120));
    series = vec_fma(series, r, vec_set(1.0F / 24));
    series = vec_fma(series, r, vec_set(1.0F / 6));
    series = vec_fma(series, r, vec_set(0.5F));
    series = vec_fma(series, r, vec_set(1));
    return vec_times_power_of_two(vec_fma(series, r, vec_set(1)), n);
#endif
}

ALWAYS_INLINE Vec vec_exp(Vec x) {
    return vec_exp_in_range(vec_min(vec_set(87), vec_max(vec_set(-87), x)));
}
