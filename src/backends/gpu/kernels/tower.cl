// All that lies between two of a tower's products: the output transform, the bias, squeeze-excite, the skip,
// the activation and the next input transform. A thread keeps one channel of one board in its registers.
//
// CHANNELS, ACTIVATION and HAS_SKIP describe the layer.
// HIDDEN and HIDDEN_ACTIVATION describe squeeze-excite's first layer; HIDDEN is 0 without one. With one, a
// work group has a whole board, and both of its matrices are [inputs, outputs]. WRITES_BOARD stores the
// result in `out`, and WRITES_POINTS its transform in `extra`.
#ifdef TOWER_KERNEL

enum { GROUPS_PER_BOARD = (CHANNELS + THREADS - 1) / THREADS };

#if HIDDEN
// The threads that share the sum of each hidden unit.
enum { PARTS = THREADS >= HIDDEN ? THREADS / HIDDEN : 1 };

// Computes squeeze-excite's hidden layer from the channels' means, into the first HIDDEN entries of `sums`.
ALWAYS_INLINE void squeeze(LOCAL const float *means, GLOBAL const real *weights, GLOBAL const real *bias,
                           LOCAL float *sums) {
    BARRIER();
    for (int item = THREAD_NUMBER; item < PARTS * HIDDEN; item += THREADS) {
        float sum = 0;
        UNROLLED_BY_8 for (int channel = item / HIDDEN; channel < CHANNELS; channel += PARTS) sum +=
            means[channel] * load_real(weights + channel * HIDDEN + item % HIDDEN);
        sums[item] = sum;
    }
    BARRIER();
    for (int unit = THREAD_NUMBER; unit < HIDDEN; unit += THREADS) {
        float sum = load_real(bias + unit);
        for (int part = 0; part < PARTS; part++)
            sum += sums[part * HIDDEN + unit];
        sums[unit] = activated(sum, HIDDEN_ACTIVATION);
    }
    BARRIER();
}

ALWAYS_INLINE void excite(LOCAL const float *hidden, GLOBAL const real *weights, GLOBAL const real *bias,
                          int channel, float *board) {
    float gate = load_real(bias + channel);
    float shift = load_real(bias + CHANNELS + channel);
    UNROLLED_BY_8 for (int unit = 0; unit < HIDDEN; unit++) {
        gate += hidden[unit] * load_real(weights + unit * 2 * CHANNELS + channel);
        shift += hidden[unit] * load_real(weights + unit * 2 * CHANNELS + CHANNELS + channel);
    }
    const float factor = sigmoid(gate);
    UNROLLED for (int square = 0; square < 64; square++) board[square] = board[square] * factor + shift;
}
#endif

KERNEL(between_convolutions) {
    const int position = GROUP_NUMBER / GROUPS_PER_BOARD;
    const int own_channel = GROUP_NUMBER % GROUPS_PER_BOARD * THREADS + THREAD_NUMBER;
    // A thread past the last channel must reach the barriers, so it repeats that one until then.
    const int channel = own_channel < CHANNELS ? own_channel : CHANNELS - 1;
    const int stride = a.positions * WINOGRAD_TILES * CHANNELS;
    const int first_point = position * WINOGRAD_TILES * CHANNELS + channel;
    const float term = load_real(bias + channel);
    float board[64];
    UNROLLED for (int tile = 0; tile < WINOGRAD_TILES; tile++) {
        float values[4][4];
        load_tile_from_points(in + first_point + tile * CHANNELS, stride, values);
        UNROLLED for (int i = 0; i < 16; i++) board[square_of_tile(tile, i / 4, i % 4)] =
            values[i / 4][i % 4] + term;
    }
#if HIDDEN
    SHARED float means[THREADS];
    SHARED float hidden[PARTS * HIDDEN];
    float sum = 0;
    UNROLLED for (int square = 0; square < 64; square++) sum += board[square];
    means[THREAD_NUMBER] = sum * (1.0F / 64);
    squeeze(means, weights2, bias2, hidden);
    excite(hidden, weights3, bias3, channel, board);
#endif
    if (own_channel >= CHANNELS)
        return;

    // All loads come before any store, which they would otherwise have to wait for.
    const int first_square = position * 64 * CHANNELS + channel;
    UNROLLED for (int square = 0; square < 64; square++) {
        const float skipped = HAS_SKIP ? load_real(skip + first_square + square * CHANNELS) : 0.0F;
        board[square] = activated(board[square] + skipped, ACTIVATION);
    }
#if WRITES_BOARD
    UNROLLED for (int square = 0; square < 64; square++)
        store_real(out + first_square + square * CHANNELS, board[square]);
#endif
#if WRITES_POINTS
    UNROLLED for (int tile = 0; tile < WINOGRAD_TILES; tile++) {
        float patch[6][6];
        UNROLLED for (int i = 0; i < 36; i++) {
            const int square = square_of_tile(tile, i / 6 - 1, i % 6 - 1);
            patch[i / 6][i % 6] = square >= 0 ? board[square] : 0.0F;
        }
        store_points(patch, extra + first_point + tile * CHANNELS, stride);
    }
#endif
}

#endif
