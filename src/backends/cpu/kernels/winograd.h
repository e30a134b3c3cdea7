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

// `out` is the first channel's place in the first row. With `factors`, by point, the rows are in int16.
ALWAYS_INLINE void winograd_in_vector(const float *board, ptrdiff_t channels, char *out, ptrdiff_t row_bytes,
                                      ptrdiff_t point_bytes, const float *factors, int lanes) {
    Vec by_rank_point[2][6][8];
    Vec points[6];
    for (int file = 0; file < 8; file++) {
        Vec line[8];
        UNROLLED for (int rank = 0; rank < 8; rank++) line[rank] =
            vec_load_some(board + square_at(file, rank) * channels, lanes);
        UNROLLED for (int i = 0; i < 2; i++) {
            line_to_points(line, i, points);
            UNROLLED for (int u = 0; u < 6; u++) by_rank_point[i][u][file] = points[u];
        }
    }
    for (ptrdiff_t u = 0; u < 6; u++) {
        UNROLLED for (int tile = 0; tile < WINOGRAD_TILES; tile++) {
            line_to_points(by_rank_point[tile / 2][u], tile % 2, points);
            UNROLLED for (int v = 0; v < 6; v++) {
                void *target = out + (6 * u + v) * point_bytes + tile * row_bytes;
                if (factors)
                    vec_store_low16(target,
                                    vec_fma(points[v], vec_set(factors[6 * u + v]), vec_set(ROUNDER)));
                else
                    vec_store_some(target, points[v], lanes);
            }
        }
    }
}

static float winograd_in(const float *board, int channels, Format format, float *points, ptrdiff_t stride) {
    char *out = (char *)points;
    if (format == FORMAT_FP32) {
        FOR_EACH_VECTOR(
            c, lanes, channels,
            winograd_in_vector(board + c, channels, out + 4 * c, 4 * channels, 4 * stride, NULL, lanes));
        return 1;
    }
    const float scale = int16_scale(board, SQUARES, channels, WINOGRAD_INPUT_LENGTH);
    const float inverse = 1 / scale;
    float factors[WINOGRAD_POINTS];
    _Pragma("GCC unroll 36") for (int point = 0; point < WINOGRAD_POINTS; point++) factors[point] =
        inverse * (1 / winograd_gain(point));
    const ptrdiff_t row_bytes = 4 * narrow_stride(FORMAT_INT16, channels);
    FOR_EACH_VECTOR(
        c, lanes, channels,
        winograd_in_vector(board + c, channels, out + 2 * c, row_bytes, 4 * stride, factors, lanes));
    return scale;
}

// `corner` is the offset of the tile's first square and of the channel, in out and skip.
ALWAYS_INLINE void winograd_out_vector(const float *points, ptrdiff_t stride, ptrdiff_t channels, Vec scale,
                                       Vec bias, const Finish *finish, ptrdiff_t corner, int lanes) {
    const Vec floor = fused_floor(finish->activation);
    Vec by_rank[4][6];
    Vec line[4];
    UNROLLED for (int v = 0; v < 6; v++) {
        Vec column[6];
        UNROLLED for (int u = 0; u < 6; u++) column[u] = vec_load_some(points + (6 * u + v) * stride, lanes);
        from_points(column, line);
        UNROLLED for (int rank = 0; rank < 4; rank++) by_rank[rank][v] = line[rank];
    }
    UNROLLED for (int rank = 0; rank < 4; rank++) {
        from_points(by_rank[rank], line);
        UNROLLED for (int file = 0; file < 4; file++) {
            const ptrdiff_t at = corner + square_at(file, rank) * channels;
            Vec value = vec_fma(line[file], scale, bias);
            if (finish->skip)
                value += vec_load_some(finish->skip + at, lanes);
            vec_store_some(finish->out + at, vec_max(floor, value), lanes);
        }
    }
}

static void winograd_out(const float *points, ptrdiff_t stride, int channels, float scale, Finish finish) {
    for (int tile = 0; tile < WINOGRAD_TILES; tile++, points += channels) {
        const ptrdiff_t corner = (ptrdiff_t)square_at(4 * (tile % 2), 4 * (tile / 2)) * channels;
        FOR_EACH_VECTOR(c, lanes, channels,
                        winograd_out_vector(points + c, stride, channels, vec_set(scale),
                                            vec_load_some(finish.bias + c, lanes), &finish, corner + c,
                                            lanes));
    }
    activate_rest(finish.out, (ptrdiff_t)SQUARES * channels, finish.activation);
}
