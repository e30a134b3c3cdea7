// Attention in one kernel, so that the logits stay in registers and in fp32.
//
// A work group takes one head of one position, and a thread one query. Everything passes through a tile in
// local memory: that makes the global accesses contiguous, and all threads then read one key or value at
// once.
#ifdef PLAIN_KERNELS

// The padding puts the threads' own rows on different banks, and keeps each row aligned for a quad.
enum { TILE_WIDTH = 32, TILE_STRIDE = TILE_WIDTH + QUAD };

// Fills the tile from 64 rows that lie `stride` apart. They have `left` more columns, and the rest is zeros.
ALWAYS_INLINE void fill_tile(LOCAL float *tile, GLOBAL const real *from, int stride, int left) {
    const int column = THREAD_NUMBER % (TILE_WIDTH / QUAD) * QUAD;
    BARRIER();
    UNROLLED for (int pass = 0; pass < 64; pass += GROUP_SIZE * QUAD / TILE_WIDTH) {
        const int row = pass + THREAD_NUMBER / (TILE_WIDTH / QUAD);
        float values[QUAD];
        load_quad(from + row * stride + column, left - column, values);
        UNROLLED for (int i = 0; i < QUAD; i++) tile[row * TILE_STRIDE + column + i] = values[i];
    }
    BARRIER();
}

ALWAYS_INLINE void read_own_row(LOCAL const float *tile, float *to) {
    UNROLLED for (int c = 0; c < TILE_WIDTH; c++) to[c] = tile[THREAD_NUMBER * TILE_STRIDE + c];
}

ALWAYS_INLINE void write_own_row(LOCAL float *tile, const float *from, GLOBAL real *to, int stride,
                                 int left) {
    const int column = THREAD_NUMBER % (TILE_WIDTH / QUAD) * QUAD;
    BARRIER();
    UNROLLED for (int c = 0; c < TILE_WIDTH; c++) tile[THREAD_NUMBER * TILE_STRIDE + c] = from[c];
    BARRIER();
    UNROLLED for (int pass = 0; pass < 64; pass += GROUP_SIZE * QUAD / TILE_WIDTH) {
        const int row = pass + THREAD_NUMBER / (TILE_WIDTH / QUAD);
        float values[QUAD];
        UNROLLED for (int i = 0; i < QUAD; i++) values[i] = tile[row * TILE_STRIDE + column + i];
        store_quad(to + row * stride + column, left - column, values);
    }
}

ALWAYS_INLINE void softmax(float *logits) {
    float largest = logits[0];
    UNROLLED for (int key = 1; key < 64; key++) largest = vec_max(largest, logits[key]);
    float sum = 0;
    UNROLLED for (int key = 0; key < 64; key++) {
        logits[key] = vec_exp(logits[key] - largest);
        sum += logits[key];
    }
    const float share = 1 / sum;
    UNROLLED for (int key = 0; key < 64; key++) logits[key] *= share;
}

// `variant` is the number of heads.
KERNEL(attention) {
    SHARED float tile[64 * TILE_STRIDE];
    const int depth = a.outputs / a.variant;
    const int first_row = GROUP_NUMBER / a.variant * 64;
    const int first_channel = GROUP_NUMBER % a.variant * depth;
    GLOBAL const real *queries = in + first_row * a.inputs + first_channel;
    float logits[64];
    float own[TILE_WIDTH];
    UNROLLED for (int key = 0; key < 64; key += TILE_WIDTH) {
        // With no bias there are no columns, and the tile fills with zeros.
        fill_tile(tile, a.has_side ? side + GROUP_NUMBER * 4096 + key : in, 64, a.has_side ? TILE_WIDTH : 0);
        read_own_row(tile, logits + key);
    }
    // The library that computed the bias may have stored an infinity.
    UNROLLED for (int key = 0; key < 64; key++) logits[key] = saturated(logits[key]);
    for (int first = 0; first < depth; first += TILE_WIDTH) {
        fill_tile(tile, queries + first, a.inputs, depth - first);
        read_own_row(tile, own);
        fill_tile(tile, queries + a.outputs + first, a.inputs, depth - first);
        UNROLLED for (int key = 0; key < 64; key++) UNROLLED for (int c = 0; c < TILE_WIDTH; c++)
            logits[key] += own[c] * tile[key * TILE_STRIDE + c];
    }
    softmax(logits);
    for (int first = 0; first < depth; first += TILE_WIDTH) {
        fill_tile(tile, queries + 2 * a.outputs + first, a.inputs, depth - first);
        UNROLLED for (int c = 0; c < TILE_WIDTH; c++) own[c] = 0;
        UNROLLED for (int key = 0; key < 64; key++) UNROLLED for (int c = 0; c < TILE_WIDTH; c++) own[c] +=
            logits[key] * tile[key * TILE_STRIDE + c];
        write_own_row(tile, own, out + first_row * a.outputs + first_channel + first, a.outputs,
                      depth - first);
    }
}

#endif
