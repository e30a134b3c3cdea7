// The two transforms of Winograd convolution, on one vector of channels at a time.
#pragma once

#include "backends/cpu/kernels/activation.h"
#include "backends/cpu/kernels/narrow.h"
#include "backends/math/winograd_lines.h"

// A line of the board has two overlapping tiles, each with one sample off the edge.
ALWAYS_INLINE void line_to_points(const Vec line[8], int half, Vec points[6]) {
    Vec samples[6];
    UNROLLED for (int i = 0; i < 6; i++) {
        const int at = 4 * half + i - 1;
        samples[i] = at >= 0 && at < 8 ? line[at] : vec_set(0);
    }
    to_points(samples, points);
}

// An int16 step for a board at which no square's Euclidean length exceeds WINOGRAD_INPUT_LENGTH, and no
// number exceeds INT16_LIMIT. Each lane adds up its own few squares, and the largest such sum bounds every
// number. Short rows are not worth a sum across the lanes each: for them, the lanes' largest sums together
// bound the length.
ALWAYS_INLINE float board_step(const float *in, int inputs) {
    Vec peaks[2] = {vec_set(0), vec_set(0)};
    float longest = 0;
    const bool are_short = inputs <= 4 * VEC_WIDTH;
    for (int square = 0; square < SQUARES; square++, in += inputs) {
        Vec sums[2] = {vec_set(0), vec_set(0)};
        int at = 0;
        for (; at + 2 * VEC_WIDTH <= inputs; at += 2 * VEC_WIDTH) {
            UNROLLED for (int i = 0; i < 2; i++) {
                const Vec x = vec_load(in + at + i * VEC_WIDTH);
                sums[i] = vec_fma(x, x, sums[i]);
            }
        }
        for (; at < inputs; at += VEC_WIDTH) {
            const Vec x = vec_load_some(in + at, inputs - at);
            sums[0] = vec_fma(x, x, sums[0]);
        }
        peaks[0] = vec_max(peaks[0], vec_max(sums[0], sums[1]));
        if (are_short) {
            peaks[1] = vec_max(peaks[1], sums[0] + sums[1]);
        } else {
            const float sum = vec_sum(sums[0] + sums[1]);
            longest = longest > sum ? longest : sum;
        }
    }
    const float by_peak = vec_largest(peaks[0]) * (1.0F / INT16_LIMIT / INT16_LIMIT);
    const float by_length =
        (are_short ? vec_sum(peaks[1]) : longest) * (1.0F / WINOGRAD_INPUT_LENGTH / WINOGRAD_INPUT_LENGTH);
    return sqrtf((by_peak > by_length ? by_peak : by_length) + TINY);
}

// The first half of the transform, for one vector of channels: by half of the board, point along the ranks,
// and file.
typedef Vec ByRankPoint[2][6][8];

ALWAYS_INLINE void transform_ranks(const float *board, ptrdiff_t channels, int lanes, ByRankPoint out) {
    for (int file = 0; file < 8; file++) {
        Vec line[8];
        Vec points[6];
        UNROLLED for (int rank = 0; rank < 8; rank++) line[rank] =
            vec_load_up_to(board + square_at(file, rank) * channels, lanes);
        UNROLLED for (int i = 0; i < 2; i++) {
            line_to_points(line, i, points);
            UNROLLED for (int u = 0; u < 6; u++) out[i][u][file] = points[u];
        }
    }
}

ALWAYS_INLINE void vector_to_fp32(const float *board, ptrdiff_t channels, int lanes, Points out) {
    ByRankPoint halfway;
    transform_ranks(board, channels, lanes, halfway);
    for (int u = 0; u < 6; u++, out.start += 6 * out.stride) {
        UNROLLED for (int tile = 0; tile < WINOGRAD_TILES; tile++) {
            Vec points[6];
            line_to_points(halfway[tile / 2][u], tile % 2, points);
            UNROLLED for (int v = 0; v < 6; v++)
                vec_store_some(out.start + v * out.stride + tile * out.row_stride, points[v], lanes);
        }
    }
}

// `factors` turn each point into steps, in the low half of a word and in the high one.
ALWAYS_INLINE void halves_to_int16(ByRankPoint low, ByRankPoint high, float factors[2][WINOGRAD_POINTS],
                                   Points out) {
    _Pragma("GCC unroll 1") for (int u = 0; u < 6; u++, out.start += 6 * out.stride) {
        UNROLLED for (int tile = 0; tile < WINOGRAD_TILES; tile++) {
            Vec lows[6];
            Vec highs[6];
            line_to_points(low[tile / 2][u], tile % 2, lows);
            UNROLLED for (int v = 0; v < 6; v++) lows[v] =
                int16_in_low_half(lows[v], vec_set(factors[0][6 * u + v]));
            line_to_points(high[tile / 2][u], tile % 2, highs);
            UNROLLED for (int v = 0; v < 6; v++) vec_store(
                out.start + v * out.stride + tile * out.row_stride,
                vec_join_halves(lows[v], int16_in_high_half(highs[v], vec_set(factors[1][6 * u + v]))));
        }
    }
}

ALWAYS_INLINE float board_to_int16(const float *board, int channels, Points points) {
    const float scale = board_step(board, channels);
    const float inverse = 1 / scale;
    float factors[2][WINOGRAD_POINTS];
    _Pragma("GCC unroll 36") for (int point = 0; point < WINOGRAD_POINTS; point++) {
        factors[0][point] = inverse * (1 / winograd_gain(point));
        factors[1][point] = inverse * (65536 / winograd_gain(point));
    }
    ByRankPoint halfway[2];
    FOR_EACH_WORD_VECTOR(c, channels, low, high, {
        transform_ranks(board + c, channels, low, halfway[0]);
        transform_ranks(board + c + LINE, channels, high, halfway[1]);
        halves_to_int16(halfway[0], halfway[1], factors,
                        (Points){points.start + word_of(c), points.stride, points.row_stride});
    })
    return scale;
}

static float winograd_in(const float *board, int channels, Format format, Points points) {
    if (format == FORMAT_FP32) {
        FOR_EACH_VECTOR(c, lanes, channels,
                        vector_to_fp32(board + c, channels, lanes,
                                       (Points){points.start + c, points.stride, points.row_stride}));
        return 1;
    }
    if (points.row_stride != channels || !is_small_width(channels))
        return board_to_int16(board, channels, points);
    float scale = 0;
    FOR_SMALL_WIDTH(width, channels,
                    scale = board_to_int16(board, width, (Points){points.start, points.stride, width}));
    return scale;
}

// `corner` is the offset of the tile's first square and of the channel, in out and skip.
ALWAYS_INLINE void winograd_out_vector(const float *points, ptrdiff_t stride, ptrdiff_t channels, Vec scale,
                                       Vec bias, const Finish *finish, ptrdiff_t corner, int lanes) {
    const Vec floor = fused_floor(finish->activation);
    // The transform goes along the files first, so that the points are read in their order.
    Vec by_file[4][6];
    Vec line[4];
    UNROLLED for (int u = 0; u < 6; u++) {
        Vec row[6];
        UNROLLED for (int v = 0; v < 6; v++) {
            row[v] = vec_load_some(points, lanes);
            points += stride;
            __asm__("" : "+r"(points)); // Otherwise the compiler works out all 36 addresses, and spills them.
        }
        from_points(row, line);
        UNROLLED for (int file = 0; file < 4; file++) by_file[file][u] = line[file];
    }
    UNROLLED for (int file = 0; file < 4; file++) {
        from_points(by_file[file], line);
        UNROLLED for (int rank = 0; rank < 4; rank++) {
            const ptrdiff_t at = square_at(file, rank) * channels;
            Vec value = vec_fma(line[rank], scale, bias);
            if (finish->skip)
                value += vec_load_some(finish->skip + corner + at, lanes);
            vec_store_some(finish->out + corner + at, vec_max(floor, value), lanes);
        }
    }
}

ALWAYS_INLINE void winograd_out_board(Points points, int channels, float scale, Finish finish) {
    _Pragma("GCC unroll 1") for (int tile = 0; tile < WINOGRAD_TILES;
                                 tile++, points.start += points.row_stride) {
        const ptrdiff_t corner = (ptrdiff_t)square_at(4 * (tile % 2), 4 * (tile / 2)) * channels;
        FOR_EACH_VECTOR(c, lanes, channels,
                        winograd_out_vector(points.start + c, points.stride, channels, vec_set(scale),
                                            vec_load_some(finish.bias + c, lanes), &finish, corner + c,
                                            lanes));
    }
}

static void winograd_out(Points points, int channels, float scale, Finish finish) {
    FOR_ANY_WIDTH(width, channels, winograd_out_board(points, width, scale, finish));
    activate_rest(finish.out, (ptrdiff_t)SQUARES * channels, finish.activation);
}
