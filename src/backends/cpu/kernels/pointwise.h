// The kernels between the matrix products: squeeze-excite, layer norm, gates and softmax.
#pragma once

#include "backends/cpu/kernels/activation.h"

static void pool(const float *in, int channels, float *out) {
    FOR_EACH_VECTOR(c, lanes, channels, {
        Vec sums[4] = {vec_set(0), vec_set(0), vec_set(0), vec_set(0)};
        for (ptrdiff_t square = 0; square < SQUARES; square += 4)
            UNROLLED for (int i = 0; i < 4; i++) sums[i] +=
                vec_load_some(in + (square + i) * channels + c, lanes);
        vec_store_some(out + c, (sums[0] + sums[1] + sums[2] + sums[3]) * vec_set(1.0F / SQUARES), lanes);
    });
}

// A band of channels at a time, square by square, which reads and writes in the order of memory.
static void excite(const float *in, const float *excitation, int channels, Finish finish) {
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
    activate_rest(finish.out, size, finish.activation);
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

// The variance comes from the centred values: trained nets have channels whose mean dwarfs it.
static void norm(const float *in, int rows, int channels, const float *gammas, float epsilon, Finish finish) {
    for (float *out = finish.out; rows--; in += channels, out += channels) {
        Vec sum = vec_set(0);
        FOR_EACH_VECTOR(c, lanes, channels, sum += vec_load_some(in + c, lanes));
        const Vec mean = vec_set(vec_sum(sum) / (float)channels);
        FOR_EACH_VECTOR(c, lanes, channels,
                        vec_store_some(out + c, vec_load_some(in + c, lanes) - mean, lanes));
        const Vec scale = vec_set(1 / sqrtf(dot(out, out, channels) / (float)channels + epsilon));
        FOR_EACH_VECTOR(c, lanes, channels, {
            const Vec unit = vec_load_some(out + c, lanes) * scale;
            vec_store_some(
                out + c,
                vec_fma(unit, vec_load_some(gammas + c, lanes), vec_load_some(finish.bias + c, lanes)),
                lanes);
        });
    }
}

static void gate(const float *in, const float *factors, int count, Finish finish) {
    FOR_EACH_VECTOR(at, lanes, count, {
        const Vec scaled = vec_load_some(in + at, lanes) * vec_load_some(factors + at, lanes);
        vec_store_some(finish.out + at, scaled + vec_load_some(finish.bias + at, lanes), lanes);
    });
}

static void softmax(float *logits) {
    for (int row = 0; row < SQUARES; row++, logits += SQUARES) {
        Vec largest = vec_load(logits);
        for (int at = VEC_WIDTH; at < SQUARES; at += VEC_WIDTH)
            largest = vec_max(largest, vec_load(logits + at));
        largest = vec_set(vec_largest(largest));
        Vec sum = vec_set(0);
        for (int at = 0; at < SQUARES; at += VEC_WIDTH) {
            // The floor keeps subnormal numbers, which are slow on many processors, out of the next product.
            const Vec weight = vec_exp(vec_max(vec_set(-40), vec_load(logits + at) - largest));
            vec_store(logits + at, weight);
            sum += weight;
        }
        const Vec scale = vec_set(1 / vec_sum(sum));
        for (int at = 0; at < SQUARES; at += VEC_WIDTH)
            vec_store(logits + at, vec_load(logits + at) * scale);
    }
}
