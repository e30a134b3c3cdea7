// A matrix product on tensor cores, for the layers where cuBLASLt would need a second pass over the output:
// out = f(in * the transpose of weights + bias + skip). It needs sm_80. tensor_cores.cl explains tiles.
//
// ROWS, INPUTS and OUTPUTS are the shape for one position; OUTPUTS is a multiple of 8, and a row of inputs is
// a multiple of 16 bytes. ACTIVATION, HAS_BIAS and HAS_SKIP say what follows. With HALF_SUMS the sums are in
// fp16. With IS_INT8, `in` and `weights` are in int8, INPUTS counts their padding, and weights2 has the
// matrix's scales.
#ifdef TENSOR_PRODUCT_KERNEL

#if IS_INT8
typedef int Sums[4];
#elif HALF_SUMS
typedef unsigned Sums[2];
#else
typedef float Sums[4];
#endif

// A slab is 4 chunks of each of the SIDE rows of both matrices. While one is multiplied, the next two arrive.
// Each of the four warps computes a quarter of the group's square, which is 4 by 4 tiles.
enum {
    SIDE = TENSOR_PRODUCT_TILE,
    ROW_CHUNKS = INPUTS / (IS_INT8 ? 16 : 8),
    SLABS = (ROW_CHUNKS + 3) / 4,
    STAGES = 3,
    SLAB_CHUNKS = 2 * SIDE * 4,
    GROUPS_ACROSS = (OUTPUTS + SIDE - 1) / SIDE,
    RESULT_STRIDE = SIDE + 8,
};

// The exclusive or puts the 8 rows of a block on different banks, with no padding.
ALWAYS_INLINE Chunk *chunk_at(Chunk *slab, int row, int column) {
    return slab + row * 4 + (column ^ (row / 2 % 4));
}

// Rows past the last repeat that one, and their results are not stored.
ALWAYS_INLINE void start_rows(Chunk *to, const Chunk *from, int rows_left, int slab) {
    UNROLLED for (int pass = 0; pass < SIDE; pass += THREADS / 4) {
        const int row = pass + THREAD_NUMBER / 4;
        const int column = 4 * slab + THREAD_NUMBER % 4;
        const bool is_inside = ROW_CHUNKS % 4 == 0 || column < ROW_CHUNKS;
        start_copy(chunk_at(to, row, THREAD_NUMBER % 4),
                   from + (row < rows_left ? row : rows_left - 1) * ROW_CHUNKS + (is_inside ? column : 0),
                   is_inside ? 16 : 0);
    }
}

ALWAYS_INLINE void multiply_slab(Chunk *slab, Sums sums[4][8]) {
    UNROLLED for (int step = 0; step < 2; step++) {
        unsigned rows[4][4];
        UNROLLED for (int down = 0; down < 4; down++) load_tile(
            chunk_at(slab, WARP / 2 * 64 + 16 * down + TILE_ROW, 2 * step + TILE_COLUMN), rows[down]);
        UNROLLED for (int across = 0; across < 4; across++) {
            unsigned tile[4];
            load_tile(chunk_at(slab, SIDE + WARP % 2 * 64 + 16 * across + TILE_ROW, 2 * step + TILE_COLUMN),
                      tile);
            UNROLLED for (int down = 0; down < 4; down++) {
                multiply_tile(rows[down], tile[0], tile[2], sums[down][2 * across]);
                multiply_tile(rows[down], tile[1], tile[3], sums[down][2 * across + 1]);
            }
        }
    }
}

KERNEL(tensor_product) {
    SHARED Chunk slabs[STAGES * SLAB_CHUNKS];
    const int first_row = GROUP_NUMBER / GROUPS_ACROSS * SIDE;
    const int first_output = GROUP_NUMBER % GROUPS_ACROSS * SIDE;
    const int rows_left = a.positions * ROWS - first_row;
    const int outputs_left = OUTPUTS % SIDE == 0 ? SIDE : OUTPUTS - first_output;

    // Every round ends a group of copies, even if that is empty. So the slab that is due is always in the
    // last group but one, which is what the wait counts on.
    Sums sums[4][8] = {};
    for (int coming = 0; coming < SLABS + STAGES - 1; coming++) {
        const int due = coming - (STAGES - 1);
        if (due >= 0) {
            await_copies<STAGES - 2>();
            BARRIER(); // It also frees the slab of the round before.
        }
        if (coming < SLABS) {
            Chunk *slab = slabs + coming % STAGES * SLAB_CHUNKS;
            start_rows(slab, (const Chunk *)in + first_row * ROW_CHUNKS, rows_left, coming);
            start_rows(slab + SIDE * 4, (const Chunk *)weights + first_output * ROW_CHUNKS, outputs_left,
                       coming);
        }
        end_copy_group();
        if (due >= 0)
            multiply_slab(slabs + due % STAGES * SLAB_CHUNKS, sums);
    }

    // The sums pass through shared memory, so that the rest can be done in chunks.
    real *square = (real *)slabs;
    BARRIER();
    UNROLLED for (int i = 0; i < 4 * 8 * 2; i++) {
        const Sums &own = sums[i / 16][i / 2 % 8];
        const int row = WARP / 2 * 64 + i / 16 * 16 + i % 2 * 8 + LANE / 4;
        const int column = WARP % 2 * 64 + i / 2 % 8 * 8 + LANE % 4 * 2;
        unsigned *to = (unsigned *)(square + row * RESULT_STRIDE + column);
#if IS_INT8
        const RowRange range =
            ranges_of(in, a.positions * ROWS, INPUTS)[first_row + (row < rows_left ? row : 0)];
        const float *scales = (const float *)weights2 + first_output + (column < outputs_left ? column : 0);
        *to = pair_of_halves(
            saturated(from_int8_sum(own[i % 2 * 2], range, scales[0], scales[OUTPUTS])),
            saturated(from_int8_sum(own[i % 2 * 2 + 1], range, scales[1], scales[OUTPUTS + 1])));
#elif HALF_SUMS
        *to = own[i % 2];
#else
        *to = pair_of_halves(saturated(own[i % 2 * 2]), saturated(own[i % 2 * 2 + 1]));
#endif
    }
    BARRIER();

    const int column = THREAD_NUMBER % (SIDE / 8) * 8;
    if (column >= outputs_left)
        return;
    float terms[8] = {};
    if (HAS_BIAS)
        load_vector(8, bias + first_output + column, terms);
    for (int row = THREAD_NUMBER / (SIDE / 8); row < SIDE && row < rows_left; row += THREADS / (SIDE / 8)) {
        const int at = (first_row + row) * OUTPUTS + first_output + column;
        float values[8];
        float skipped[8] = {};
        if (HAS_SKIP)
            load_vector(8, skip + at, skipped);
        load_vector(8, square + row * RESULT_STRIDE + column, values);
        UNROLLED for (int i = 0; i < 8; i++) values[i] =
            activated(values[i] + terms[i] + skipped[i], ACTIVATION);
        store_vector(8, out + at, values);
    }
}

#endif
