// The passes over whole boards that a batch norm and a squeeze-excite step need, and their gradients.
// native.py calls this. Boards are [count, 64, channels], and the other arrays [count, channels].
#include "chess/position.h"
#include "lanes.h"

void moments(const Lanes *in, Lanes *means, Lanes *mean_squares, int count, int channels);
void moments_back(const Lanes *in, const Lanes *d_means, const Lanes *d_mean_squares, Lanes *d_in, int count,
                  int channels);
void scale(const Lanes *in, const Lanes *gains, const Lanes *shifts, const Lanes *skip, Lanes *out, int count,
           int channels);
void scale_back(const Lanes *in, const Lanes *gains, const Lanes *out, const Lanes *d_out, Lanes *d_in,
                Lanes *d_gains, Lanes *d_shifts, Lanes *d_skip, int count, int channels);

typedef int LaneMask __attribute__((vector_size(sizeof(Lanes))));
#define WHERE_POSITIVE(test, value) ((Lanes)((LaneMask)(value) & ((test) > 0)))

// Declares `at`, which runs through the boards in the order of memory, and `item`, its place in the small
// arrays.
#define FOR_EACH_PLACE(count, channels)                                                                      \
    for (ptrdiff_t vectors = (channels) / LANES, row = 0, at = 0; row < (count)*SQUARES; row++)              \
        for (ptrdiff_t item = row / SQUARES * vectors, end = item + vectors; item < end; item++, at++)

// Adds each board's mean and mean square of each channel to `means` and `mean_squares`.
void moments(const Lanes *in, Lanes *means, Lanes *mean_squares, int count, int channels) {
    FOR_EACH_PLACE(count, channels) {
        const Lanes value = in[at];
        means[item] += value * (1.0F / SQUARES);
        mean_squares[item] += value * value * (1.0F / SQUARES);
    }
}

// The gradient of moments(), which it adds to d_in.
void moments_back(const Lanes *in, const Lanes *d_means, const Lanes *d_mean_squares, Lanes *d_in, int count,
                  int channels) {
    FOR_EACH_PLACE(count, channels) {
        d_in[at] += (d_means[item] + 2 * d_mean_squares[item] * in[at]) * (1.0F / SQUARES);
    }
}

// out = relu(gains * in + shifts + skip), where skip may be NULL.
void scale(const Lanes *in, const Lanes *gains, const Lanes *shifts, const Lanes *skip, Lanes *out, int count,
           int channels) {
    FOR_EACH_PLACE(count, channels) {
        const Lanes sum = gains[item] * in[at] + shifts[item] + (skip ? skip[at] : (Lanes){0});
        out[at] = WHERE_POSITIVE(sum, sum);
    }
}

// The gradient of scale(). It sets d_in and d_skip, and adds to d_gains and d_shifts.
void scale_back(const Lanes *in, const Lanes *gains, const Lanes *out, const Lanes *d_out, Lanes *d_in,
                Lanes *d_gains, Lanes *d_shifts, Lanes *d_skip, int count, int channels) {
    FOR_EACH_PLACE(count, channels) {
        const Lanes d_sum = WHERE_POSITIVE(out[at], d_out[at]);
        d_gains[item] += d_sum * in[at];
        d_shifts[item] += d_sum;
        d_in[at] = d_sum * gains[item];
        if (d_skip)
            d_skip[at] = d_sum;
    }
}
