// Attention on tensor cores, in fp16 with the logits, the softmax and all sums in fp32. A work group takes
// one head of one position, and a warp 16 of its queries. tensor_cores.cl explains tiles, and a lane's part
// of them.
//
// HEADS and DEPTH are the shape, where DEPTH is a multiple of 8. With HAS_BIAS, `side` is added to the
// logits.
#ifdef TENSOR_ATTENTION_KERNEL

// Rows in shared memory are 8 halves longer than they need be, which puts those of a block on different
// banks.
enum {
    WIDTH = HEADS * DEPTH,
    DEPTH_TILES = (DEPTH + 15) / 16,
    HEAD_STRIDE = 16 * DEPTH_TILES + 8,
    BIAS_STRIDE = 64 + 8,
};

// 64 rows of COLUMNS halves on their way to shared memory, padded with zeros to whole tiles. Reading and
// writing are apart so that all of a thread's loads are in flight at once.
template <int COLUMNS> struct Rows {
    enum { ACROSS = (COLUMNS + 15) / 16 * 2, PASSES = 64 * ACROSS / THREADS };
    Chunk chunks[PASSES];

    __device__ __forceinline__ void read(const real *from, int stride) {
        UNROLLED for (int pass = 0; pass < PASSES; pass++) {
            const int item = pass * THREADS + THREAD_NUMBER;
            const int column = item % ACROSS * 8;
            const bool is_inside = COLUMNS % 16 == 0 || column < COLUMNS;
            chunks[pass] = is_inside ? *(const Chunk *)(from + item / ACROSS * stride + column) : Chunk();
        }
    }

    __device__ __forceinline__ void write(real *to, int stride) const {
        UNROLLED for (int pass = 0; pass < PASSES; pass++) {
            const int item = pass * THREADS + THREAD_NUMBER;
            *(Chunk *)(to + item / ACROSS * stride + item % ACROSS * 8) = chunks[pass];
        }
    }
};

// The address that this lane gives to load a tile. The tile's place is counted in tiles.
ALWAYS_INLINE const real *tile_at(const real *matrix, int stride, int down, int across) {
    return matrix + (16 * down + TILE_ROW) * stride + 16 * across + 8 * TILE_COLUMN;
}

// The library that computed the bias may have stored an infinity.
ALWAYS_INLINE void load_bias(const real *biases, float logits[8][4]) {
    UNROLLED for (int keys = 0; keys < 4; keys++) {
        unsigned tile[4];
        load_tile(tile_at(biases, BIAS_STRIDE, WARP, keys), tile);
        UNROLLED for (int i = 0; i < 8; i++) logits[2 * keys + i / 4][i % 4] =
            saturated(half_of_pair(tile[i / 2], i % 2));
    }
}

// Turns one of this lane's two queries' logits into weights of at most 1, and returns what they add up to.
// Four neighbouring lanes share a query.
ALWAYS_INLINE float exponentiate(float logits[8][4], int query) {
    float largest = logits[0][2 * query];
    UNROLLED for (int i = 1; i < 16; i++) largest = fmaxf(largest, logits[i / 2][2 * query + i % 2]);
    largest = fmaxf(largest, warp_swap(largest, 1));
    largest = fmaxf(largest, warp_swap(largest, 2));
    float sum = 0;
    UNROLLED for (int i = 0; i < 16; i++) {
        float *logit = &logits[i / 2][2 * query + i % 2];
        *logit = vec_exp(*logit - largest);
        sum += *logit;
    }
    sum += warp_swap(sum, 1);
    return sum + warp_swap(sum, 2);
}

KERNEL(tensor_attention) {
    SHARED real projections[3][64 * HEAD_STRIDE]; // Queries, keys and values.
    SHARED real biases[HAS_BIAS ? 64 * BIAS_STRIDE : 1];
    const int first_row = GROUP_NUMBER / HEADS * 64;
    const int first_channel = GROUP_NUMBER % HEADS * DEPTH;
    Rows<DEPTH> rows[3];
    Rows<64> bias_rows;
    UNROLLED for (int i = 0; i < 3; i++) rows[i].read(in + (first_row * 3 + i) * WIDTH + first_channel,
                                                      3 * WIDTH);
    if (HAS_BIAS)
        bias_rows.read(side + GROUP_NUMBER * 4096, 64);
    UNROLLED for (int i = 0; i < 3; i++) rows[i].write(projections[i], HEAD_STRIDE);
    if (HAS_BIAS)
        bias_rows.write(biases, BIAS_STRIDE);
    BARRIER();

    float logits[8][4] = {}; // By 8 keys.
    if (HAS_BIAS)
        load_bias(biases, logits);
    UNROLLED for (int depth = 0; depth < DEPTH_TILES; depth++) {
        unsigned queries[4];
        load_tile(tile_at(projections[0], HEAD_STRIDE, WARP, depth), queries);
        UNROLLED for (int keys = 0; keys < 4; keys++) {
            unsigned tile[4];
            load_tile(tile_at(projections[1], HEAD_STRIDE, keys, depth), tile);
            multiply_tile(queries, tile[0], tile[2], logits[2 * keys]);
            multiply_tile(queries, tile[1], tile[3], logits[2 * keys + 1]);
        }
    }
    const float shares[2] = {vec_divide(1, exponentiate(logits, 0)), vec_divide(1, exponentiate(logits, 1))};

    // Two sums side by side lie in the lanes just as a tile does, so the weights never leave the registers.
    float mixed[2 * DEPTH_TILES][4] = {}; // By 8 channels.
    UNROLLED for (int keys = 0; keys < 4; keys++) {
        unsigned attention[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            const float *pair = &logits[2 * keys + i / 2][i % 2 * 2];
            attention[i] = pair_of_halves(pair[0], pair[1]);
        }
        UNROLLED for (int depth = 0; depth < DEPTH_TILES; depth++) {
            unsigned tile[4];
            load_tile_transposed(tile_at(projections[2], HEAD_STRIDE, keys, depth), tile);
            multiply_tile(attention, tile[0], tile[1], mixed[2 * depth]);
            multiply_tile(attention, tile[2], tile[3], mixed[2 * depth + 1]);
        }
    }

    // The result leaves through this warp's own queries, which no other warp reads, to be stored in chunks.
    real *own_rows = projections[0] + 16 * WARP * HEAD_STRIDE;
    __syncwarp();
    UNROLLED for (int i = 0; i < 2 * (DEPTH / 8); i++) {
        const float *pair = &mixed[i / 2][i % 2 * 2];
        *(unsigned *)(own_rows + (LANE / 4 + i % 2 * 8) * HEAD_STRIDE + i / 2 * 8 + LANE % 4 * 2) =
            pair_of_halves(saturated(pair[0] * shares[i % 2]), saturated(pair[1] * shares[i % 2]));
    }
    __syncwarp();
    UNROLLED for (int first = 0; first < 16 * (DEPTH / 8); first += WARP_SIZE) {
        const int row = (first + LANE) / (DEPTH / 8);
        const int column = (first + LANE) % (DEPTH / 8) * 8;
        if (DEPTH % 16 == 0 || row < 16)
            *(Chunk *)(out + (first_row + 16 * WARP + row) * WIDTH + first_channel + column) =
                *(const Chunk *)(own_rows + row * HEAD_STRIDE + column);
    }
}

#endif
