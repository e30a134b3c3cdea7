// Winograd's transforms, between boards [positions, 64, channels] and points [36, positions, tiles,
// channels].

// Transforms one channel of a tile and the squares around it, given as [rank][file], into its points, which
// lie `stride` apart.
ALWAYS_INLINE void store_points(float patch[6][6], GLOBAL real *to, int stride) {
    float by_rank_point[6][6];
    float line[6];
    float points[6];
    UNROLLED for (int file = 0; file < 6; file++) {
        UNROLLED for (int rank = 0; rank < 6; rank++) line[rank] = patch[rank][file];
        to_points(line, points);
        UNROLLED for (int u = 0; u < 6; u++) by_rank_point[u][file] = points[u];
    }
    UNROLLED for (int u = 0; u < 6; u++) {
        to_points(by_rank_point[u], points);
        UNROLLED for (int v = 0; v < 6; v++) store_real(to + (6 * u + v) * stride, points[v]);
    }
}

// Transforms the products at a tile's points back into one channel of the tile, as [rank][file].
ALWAYS_INLINE void load_tile_from_points(GLOBAL const real *from, int stride, float tile[4][4]) {
    float by_rank[4][6];
    float points[6];
    float line[4];
    UNROLLED for (int v = 0; v < 6; v++) {
        UNROLLED for (int u = 0; u < 6; u++) points[u] = load_real(from + (6 * u + v) * stride);
        from_points(points, line);
        UNROLLED for (int rank = 0; rank < 4; rank++) by_rank[rank][v] = line[rank];
    }
    UNROLLED for (int rank = 0; rank < 4; rank++) from_points(by_rank[rank], tile[rank]);
}

// The square at [rank][file] of a tile, where -1 and 4 lie around it. It is -1 off the board.
ALWAYS_INLINE int square_of_tile(int tile, int rank, int file) {
    const int board_rank = tile / 2 * 4 + rank;
    const int board_file = tile % 2 * 4 + file;
    const bool is_on_board = board_rank >= 0 && board_rank < 8 && board_file >= 0 && board_file < 8;
    return is_on_board ? 8 * board_rank + board_file : -1;
}

#ifdef PLAIN_KERNELS

// In each of the two kernels below, a thread takes one channel of one tile.
KERNEL(winograd_in) {
    const int stride = a.positions * WINOGRAD_TILES * a.inputs;
    if (ITEM >= stride)
        return;
    const int tile = ITEM / a.inputs;
    GLOBAL const real *board = in + tile / WINOGRAD_TILES * 64 * a.inputs + ITEM % a.inputs;
    float patch[6][6];
    UNROLLED for (int i = 0; i < 36; i++) {
        const int square = square_of_tile(tile % WINOGRAD_TILES, i / 6 - 1, i % 6 - 1);
        patch[i / 6][i % 6] = square >= 0 ? load_real(board + square * a.inputs) : 0.0F;
    }
    store_points(patch, out + ITEM, stride);
}

KERNEL(winograd_out) {
    const int stride = a.positions * WINOGRAD_TILES * a.outputs;
    if (ITEM >= stride)
        return;
    const int tile = ITEM / a.outputs;
    const int corner = tile / WINOGRAD_TILES * 64 + square_of_tile(tile % WINOGRAD_TILES, 0, 0);
    const float term = load_real(bias + ITEM % a.outputs);
    float values[4][4];
    load_tile_from_points(in + ITEM, stride, values);
    UNROLLED for (int i = 0; i < 16; i++) {
        const int at = (corner + i / 4 * 8 + i % 4) * a.outputs + ITEM % a.outputs;
        const float skipped = a.has_skip ? load_real(skip + at) : 0.0F;
        store_real(out + at, activated(values[i / 4][i % 4] + term + skipped, a.activation));
    }
}

#endif
