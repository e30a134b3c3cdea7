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

// `at` runs over the squares of one board and one vector of channels, whose place in the small arrays is
// `item`.
#define FOR_EACH_SQUARE(at, item, vectors)                                                                   \
    for (ptrdiff_t at = (item) / (vectors) * (vectors)*SQUARES + (item) % (vectors),                         \
                   end = (at) + SQUARES * (vectors);                                                         \
         (at) < end; (at) += (vectors))

void moments(const Lanes *in, Lanes *means, Lanes *mean_squares, int count, int channels) {
    const ptrdiff_t vectors = channels / LANES;
    for (ptrdiff_t item = 0; item < count * vectors; item++) {
        Lanes sum = {0};
        Lanes squares = {0};
        FOR_EACH_SQUARE(at, item, vectors) {
            sum += in[at];
            squares += in[at] * in[at];
        }
        means[item] = sum / (float)SQUARES;
        mean_squares[item] = squares / (float)SQUARES;
    }
}

// Adds to d_in.
void moments_back(const Lanes *in, const Lanes *d_means, const Lanes *d_mean_squares, Lanes *d_in, int count,
                  int channels) {
    const ptrdiff_t vectors = channels / LANES;
    for (ptrdiff_t item = 0; item < count * vectors; item++) {
        const Lanes constant = d_means[item] / (float)SQUARES;
        const Lanes slope = d_mean_squares[item] * (2.0F / SQUARES);
        FOR_EACH_SQUARE(at, item, vectors) {
            d_in[at] += constant + slope * in[at];
        }
    }
}

// out = relu(gains * in + shifts + skip), where skip may be NULL.
void scale(const Lanes *in, const Lanes *gains, const Lanes *shifts, const Lanes *skip, Lanes *out, int count,
           int channels) {
    const ptrdiff_t vectors = channels / LANES;
    for (ptrdiff_t item = 0; item < count * vectors; item++) {
        FOR_EACH_SQUARE(at, item, vectors) {
            const Lanes sum = gains[item] * in[at] + shifts[item] + (skip ? skip[at] : (Lanes){0});
            out[at] = WHERE_POSITIVE(sum, sum);
        }
    }
}

void scale_back(const Lanes *in, const Lanes *gains, const Lanes *out, const Lanes *d_out, Lanes *d_in,
                Lanes *d_gains, Lanes *d_shifts, Lanes *d_skip, int count, int channels) {
    const ptrdiff_t vectors = channels / LANES;
    for (ptrdiff_t item = 0; item < count * vectors; item++) {
        Lanes d_gain = {0};
        Lanes d_shift = {0};
        FOR_EACH_SQUARE(at, item, vectors) {
            const Lanes d_sum = WHERE_POSITIVE(out[at], d_out[at]);
            d_gain += d_sum * in[at];
            d_shift += d_sum;
            d_in[at] = d_sum * gains[item];
            if (d_skip)
                d_skip[at] = d_sum;
        }
        d_gains[item] = d_gain;
        d_shifts[item] = d_shift;
    }
}
