// The kernels between the matrix products: squeeze-excite, layer norm and gates.
#pragma once

#include "backends/cpu/kernels/activation.h"

ALWAYS_INLINE void pool_board(const float *in, int channels, float *out) {
    FOR_EACH_VECTOR(c, lanes, channels, {
        Vec sums[4] = {vec_set(0), vec_set(0), vec_set(0), vec_set(0)};
        for (ptrdiff_t square = 0; square < SQUARES; square += 4)
            UNROLLED for (int i = 0; i < 4; i++) sums[i] +=
                vec_load_some(in + (square + i) * channels + c, lanes);
        vec_store_some(out + c, (sums[0] + sums[1] + sums[2] + sums[3]) * vec_set(1.0F / SQUARES), lanes);
    });
}

static void pool(const float *in, int channels, float *out) {
    FOR_ANY_WIDTH(width, channels, pool_board(in, width, out));
}

// A band of channels at a time, square by square, which reads and writes in the order of memory.
ALWAYS_INLINE void excite_board(const float *in, const float *excitation, int channels, Finish finish) {
    enum { BAND = 256 };
    const Vec floor = fused_floor(finish.activation);
    const ptrdiff_t size = (ptrdiff_t)SQUARES * channels;
    for (int first = 0; first < channels; first += BAND) {
        const int width = MIN(BAND, channels - first);
        const float *terms = excitation + channels + first;
        float factors[BAND];
        FOR_EACH_VECTOR(c, lanes, width,
                        vec_store(factors + c, sigmoid(vec_load_some(excitation + first + c, lanes))));
        for (ptrdiff_t row = first; row < size; row += channels) {
            FOR_EACH_VECTOR(c, lanes, width, {
                const Vec sum = vec_fma(vec_load(factors + c), vec_load_some(in + row + c, lanes),
                                        vec_load_some(terms + c, lanes));
                vec_store_some(finish.out + row + c,
                               vec_max(floor, sum + vec_load_some(finish.skip + row + c, lanes)), lanes);
            });
        }
    }
}

static void excite(const float *in, const float *excitation, int channels, Finish finish) {
    FOR_ANY_WIDTH(width, channels, excite_board(in, excitation, width, finish));
    activate_rest(finish.out, (ptrdiff_t)SQUARES * channels, finish.activation);
}

static float dot(const float *a, const float *b, int count) {
    Vec sums[4] = {vec_set(0), vec_set(0), vec_set(0), vec_set(0)};
    for (; count >= 4 * VEC_WIDTH; count -= 4 * VEC_WIDTH)
        UNROLLED for (int i = 0; i < 4; i++, a += VEC_WIDTH, b += VEC_WIDTH) sums[i] =
            vec_fma(vec_load(a), vec_load(b), sums[i]);
    FOR_EACH_VECTOR(at, lanes, count,
                    sums[0] = vec_fma(vec_load_some(a + at, lanes), vec_load_some(b + at, lanes), sums[0]));
    return vec_sum(sums[0] + sums[1] + sums[2] + sums[3]);
}

// Each row's passes wait for one another, so up to four rows go side by side. The variance comes from the
// centred values: trained nets have channels whose mean dwarfs it.
ALWAYS_INLINE void norm_rows(const float *in, int rows, ptrdiff_t channels, const float *gammas,
                             float epsilon, Finish finish) {
#define FOR_EACH_ROW UNROLLED for (ptrdiff_t r = 0; r < rows; r++)
    const float share = 1 / (float)channels;
    Vec means[4];
    Vec scales[4];
    FOR_EACH_ROW means[r] = scales[r] = vec_set(0);
    FOR_EACH_VECTOR(c, lanes, channels,
                    { FOR_EACH_ROW means[r] += vec_load_some(in + r * channels + c, lanes); });
    FOR_EACH_ROW means[r] = vec_set(vec_sum(means[r]) * share);
    FOR_EACH_VECTOR(c, lanes, channels, {
        FOR_EACH_ROW {
            const Vec centred = vec_first_lanes(vec_load_some(in + r * channels + c, lanes) - means[r], lanes);
            scales[r] = vec_fma(centred, centred, scales[r]);
}
});
FOR_EACH_ROW scales[r] = vec_set(1 / sqrtf(vec_sum(scales[r]) * share + epsilon));
FOR_EACH_VECTOR(c, lanes, channels, {
    const Vec gamma = vec_load_some(gammas + c, lanes);
    const Vec beta = vec_load_some(finish.bias + c, lanes);
    FOR_EACH_ROW {
        const Vec unit = (vec_load_some(in + r * channels + c, lanes) - means[r]) * scales[r];
        vec_store_some(finish.out + r * channels + c, vec_fma(unit, gamma, beta), lanes);
    }
});
#undef FOR_EACH_ROW
}

static void norm(const float *in, int rows, int channels, const float *gammas, float epsilon, Finish finish) {
    for (; rows >= 4; rows -= 4, in += 4 * channels, finish.out += 4 * channels)
        norm_rows(in, 4, channels, gammas, epsilon, finish);
    for (; rows > 0; rows--, in += channels, finish.out += channels)
        norm_rows(in, 1, channels, gammas, epsilon, finish);
}

static void gate(const float *in, const float *factors, int count, Finish finish) {
    FOR_EACH_VECTOR(at, lanes, count, {
        const Vec scaled = vec_load_some(in + at, lanes) * vec_load_some(factors + at, lanes);
        vec_store_some(finish.out + at, scaled + vec_load_some(finish.bias + at, lanes), lanes);
    });
}
