// Between boards [positions, 64, channels] and points [36, positions, tiles, channels].
// A thread takes one channel of one tile.

KERNEL(winograd_in) {
    const int stride = a.positions * WINOGRAD_TILES * a.inputs;
    if (ITEM >= stride)
        return;
    const int tile = ITEM / a.inputs;
    GLOBAL const real *board = memory + a.in + tile / WINOGRAD_TILES * 64 * a.inputs + ITEM % a.inputs;
    float by_rank_point[6][6];
    float line[6];
    float points[6];
    UNROLLED for (int j = 0; j < 6; j++) {
        const int file = tile % 2 * 4 + j - 1;
        UNROLLED for (int i = 0; i < 6; i++) {
            const int rank = tile / 2 % 2 * 4 + i - 1;
            line[i] = rank >= 0 && rank < 8 && file >= 0 && file < 8
                          ? load_real(board + (8 * rank + file) * a.inputs)
                          : 0.0F;
        }
        to_points(line, points);
        UNROLLED for (int u = 0; u < 6; u++) by_rank_point[u][j] = points[u];
    }
    UNROLLED for (int u = 0; u < 6; u++) {
        to_points(by_rank_point[u], points);
        UNROLLED for (int v = 0; v < 6; v++)
            store_real(memory + a.out + (6 * u + v) * stride + ITEM, points[v]);
    }
}

KERNEL(winograd_out) {
    const int stride = a.positions * WINOGRAD_TILES * a.outputs;
    if (ITEM >= stride)
        return;
    const int tile = ITEM / a.outputs;
    const int corner = tile / WINOGRAD_TILES * 64 + tile / 2 % 2 * 32 + tile % 2 * 4;
    const float term = load_real(bias + ITEM % a.outputs);
    float by_rank[4][6];
    float points[6];
    float line[4];
    UNROLLED for (int v = 0; v < 6; v++) {
        UNROLLED for (int u = 0; u < 6; u++) points[u] =
            load_real(memory + a.in + (6 * u + v) * stride + ITEM);
        from_points(points, line);
        UNROLLED for (int rank = 0; rank < 4; rank++) by_rank[rank][v] = line[rank];
    }
    UNROLLED for (int rank = 0; rank < 4; rank++) {
        from_points(by_rank[rank], line);
        UNROLLED for (int file = 0; file < 4; file++) {
            const int at = (corner + 8 * rank + file) * a.outputs + ITEM % a.outputs;
            const float skip = a.skip >= 0 ? load_real(memory + a.skip + at) : 0.0F;
            store_real(memory + a.out + at, activated(line[file] + term + skip, a.activation));
        }
    }
}
