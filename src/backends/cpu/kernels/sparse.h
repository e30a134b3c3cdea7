// The layers that read the input planes. Those are a few hundred set bits and some constant planes, so
// adding up weights is far cheaper than multiplying, and exact.
//
// Most pieces stand still through the history. So each step's weights are summed with those of the more
// recent steps (accumulate_history in program.c), and only the bits in which a step differs from the one
// before it in the game count, as 1 or -1.
#pragma once

#include <string.h>

#include "backends/cpu/kernels/activation.h"

ALWAYS_INLINE void add_to(float *target, const float *terms, float factor, ptrdiff_t count) {
    FOR_EACH_VECTOR(at, lanes, count,
                    vec_store_some(target + at,
                                   vec_fma(vec_set(factor), vec_load_some(terms + at, lanes),
                                           vec_load_some(target + at, lanes)),
                                   lanes));
}

// The planes that have the same value on every square, such as those for castling and the clock.
typedef struct FullPlanes {
    int count;
    const float *weights[INPUT_PLANES];
    float values[INPUT_PLANES];
} FullPlanes;

// What the full planes add depends only on which edges a square touches: sums[1][1] is for the inner ones.
ALWAYS_INLINE void sum_full_planes(const FullPlanes *full, int window, ptrdiff_t channels, ptrdiff_t c,
                                   int lanes, Vec sums[3][3]) {
    Vec taps[9];
    for (int tap = 0; tap < 9; tap++)
        taps[tap] = vec_set(0);
    for (int i = 0; i < full->count; i++) {
        for (int tap = 0; tap < window * window; tap++) {
            Vec *sum = &taps[window == 1 ? 4 : tap];
            *sum = vec_fma(vec_set(full->values[i]),
                           vec_load_some(full->weights[i] + tap * channels + c, lanes), *sum);
        }
    }
    // Tap 2 brings the input from the rank or file before, which the first one lacks. Tap 0 brings it from
    // the one after, which the last one lacks.
    Vec by_file[3][3];
    for (ptrdiff_t i = 0; i < 3; i++) {
        by_file[i][0] = taps[3 * i] + taps[3 * i + 1];
        by_file[i][1] = by_file[i][0] + taps[3 * i + 2];
        by_file[i][2] = taps[3 * i + 1] + taps[3 * i + 2];
    }
    for (int j = 0; j < 3; j++) {
        sums[0][j] = by_file[0][j] + by_file[1][j];
        sums[1][j] = sums[0][j] + by_file[2][j];
        sums[2][j] = by_file[1][j] + by_file[2][j];
    }
}

static void start_from_full_planes(const FullPlanes *full, int window, ptrdiff_t channels, Finish finish) {
    static const int EDGE[8] = {0, 1, 1, 1, 1, 1, 1, 2};
    FOR_EACH_VECTOR(c, lanes, channels, {
        Vec sums[3][3];
        sum_full_planes(full, window, channels, c, lanes, sums);
        for (int square = 0; square < SQUARES; square++) {
            const ptrdiff_t at = square * channels + c;
            const Vec sum = sums[EDGE[rank_of(square)]][EDGE[file_of(square)]];
            vec_store_some(finish.out + at, sum + vec_load_some(finish.bias + at, lanes), lanes);
        }
    });
}

// A rank of the window is one run of floats, both in the weights and on the board.
ALWAYS_INLINE void scatter(const float *weights, int window, ptrdiff_t channels, int square, float factor,
                           float *out) {
    const int reach = window / 2;
    const int first_file = MAX(file_of(square) - reach, 0);
    const int files = MIN(file_of(square) + reach, 7) - first_file + 1;
    for (int rank = MAX(rank_of(square) - reach, 0); rank <= MIN(rank_of(square) + reach, 7); rank++) {
        const int tap = (rank - rank_of(square) + reach) * window + first_file - file_of(square) + reach;
        add_to(out + square_at(first_file, rank) * channels, weights + tap * channels, factor,
               files * channels);
    }
}

ALWAYS_INLINE void scatter_changes(const InputPlanes *planes, const Bitboard *changes, const float *weights,
                                   int window, ptrdiff_t channels, float *out) {
    for (int plane = 0; plane < INPUT_PLANES; plane++, weights += window * window * channels) {
        for (Bitboard left = changes[plane]; left;) {
            const int square = pop_square(&left);
            scatter(weights, window, channels, square, planes->squares[plane] >> square & 1 ? 1 : -1, out);
        }
    }
}

static void convolve_planes(const InputPlanes *planes, const float *weights, int window, int channels,
                            Finish finish) {
    const ptrdiff_t plane_size = (ptrdiff_t)window * window * channels;
    const ptrdiff_t board_size = (ptrdiff_t)SQUARES * channels;
    FullPlanes full;
    full.count = 0;
    Bitboard changes[INPUT_PLANES];
    for (int plane = 0; plane < INPUT_PLANES; plane++) {
        const Bitboard set = planes->squares[plane];
        changes[plane] =
            set ^ (plane < HISTORY_PLANES - STEP_PLANES ? planes->squares[plane + STEP_PLANES] : 0);
        if (changes[plane] == ALL_SQUARES && (set == ALL_SQUARES || !set)) {
            full.weights[full.count] = weights + plane * plane_size;
            if (plane == CLOCK_PLANE)
                full.values[full.count++] = planes->clock;
            else
                full.values[full.count++] = set ? 1 : -1;
            changes[plane] = 0;
        }
    }
    start_from_full_planes(&full, window, channels, finish);
    FOR_ANY_WIDTH(width, channels, scatter_changes(planes, changes, weights, window, width, finish.out));
    if (finish.skip)
        add_to(finish.out, finish.skip, 1, board_size);
    activate(finish.out, board_size, finish.activation);
}

static void sum_board_rows(const InputPlanes *planes, const float *weights, int outputs, Finish finish) {
    memcpy(finish.out, finish.bias, (size_t)outputs * sizeof(float));
    for (int plane = 0; plane < BOARD_PLANES; plane++)
        for (Bitboard set = planes->squares[plane]; set;)
            add_to(finish.out, weights + (ptrdiff_t)(BOARD_PLANES * pop_square(&set) + plane) * outputs, 1,
                   outputs);
}
