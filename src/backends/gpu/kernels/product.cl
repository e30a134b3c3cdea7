// A matrix product for any device, with sums in fp32: out = f(in * weights + bias + skip). It reads the
// activations where they lie, and weights that were packed once, as [matrices, inputs, outputs] with both
// padded. ACTIVATION is f.
#ifdef PRODUCT_KERNEL

// A thread computes OWN_ROWS rows by a quad of outputs. The padding spreads a slab's stores over the banks.
enum {
    QUADS_ACROSS = PRODUCT_TILE / QUAD,
    OWN_ROWS = PRODUCT_TILE * QUADS_ACROSS / THREADS,
    SLAB_STRIDE = PRODUCT_TILE + QUAD,
    SLAB_PASSES = PRODUCT_TILE * PRODUCT_SLAB / QUAD / THREADS,
};

// Both slabs become [input][row or output], so that a thread reads neighbours. What lies outside `in` is
// zero.
ALWAYS_INLINE void fill_slabs(LOCAL float *in_slab, GLOBAL const real *in, int rows_left, int inputs,
                              int inputs_left, LOCAL float *weight_slab, GLOBAL const real *weights,
                              int weight_stride) {
    float values[SLAB_PASSES][QUAD];
    float factors[SLAB_PASSES][QUAD];
    UNROLLED for (int pass = 0; pass < SLAB_PASSES; pass++) {
        const int item = pass * THREADS + THREAD_NUMBER;
        const int row = item / (PRODUCT_SLAB / QUAD);
        const int input = item % (PRODUCT_SLAB / QUAD) * QUAD;
        load_quad(in + row * inputs + input, row < rows_left ? inputs_left - input : 0, values[pass]);
        load_vector(4, weights + item / QUADS_ACROSS * weight_stride + item % QUADS_ACROSS * QUAD,
                    factors[pass]);
    }
    BARRIER();
    UNROLLED for (int pass = 0; pass < SLAB_PASSES; pass++) {
        const int item = pass * THREADS + THREAD_NUMBER;
        const int row = item / (PRODUCT_SLAB / QUAD);
        const int input = item % (PRODUCT_SLAB / QUAD) * QUAD;
        UNROLLED for (int i = 0; i < QUAD; i++) {
            in_slab[(input + i) * SLAB_STRIDE + row] = values[pass][i];
            weight_slab[item * QUAD + i] = factors[pass][i];
        }
    }
    BARRIER();
}

// Work groups go by outputs, then rows, then matrices.
KERNEL(product) {
    SHARED float in_slab[PRODUCT_SLAB * SLAB_STRIDE];
    SHARED float weight_slab[PRODUCT_SLAB * PRODUCT_TILE];
    const int rows = a.positions * a.rows;
    const int tiles_across = (a.outputs + PRODUCT_TILE - 1) / PRODUCT_TILE;
    const int tiles_down = (rows + PRODUCT_TILE - 1) / PRODUCT_TILE;
    const int padded_inputs = (a.inputs + PRODUCT_SLAB - 1) / PRODUCT_SLAB * PRODUCT_SLAB;
    const int weight_stride = tiles_across * PRODUCT_TILE;
    const int matrix = GROUP_NUMBER / (tiles_across * tiles_down);
    const int first_row = GROUP_NUMBER / tiles_across % tiles_down * PRODUCT_TILE;
    const int first_output = GROUP_NUMBER % tiles_across * PRODUCT_TILE;
    const int own_row = THREAD_NUMBER / QUADS_ACROSS * OWN_ROWS;
    const int own_output = THREAD_NUMBER % QUADS_ACROSS * QUAD;

    float sums[OWN_ROWS][QUAD];
    UNROLLED for (int i = 0; i < OWN_ROWS * QUAD; i++) sums[i / QUAD][i % QUAD] = 0;
    for (int first = 0; first < a.inputs; first += PRODUCT_SLAB) {
        fill_slabs(in_slab, in + (matrix * rows + first_row) * a.inputs + first, rows - first_row, a.inputs,
                   a.inputs - first, weight_slab,
                   weights + (matrix * padded_inputs + first) * weight_stride + first_output, weight_stride);
        UNROLLED for (int input = 0; input < PRODUCT_SLAB; input++) {
            UNROLLED for (int row = 0; row < OWN_ROWS; row++) {
                const float value = in_slab[input * SLAB_STRIDE + own_row + row];
                UNROLLED for (int i = 0; i < QUAD; i++) sums[row][i] +=
                    value * weight_slab[input * PRODUCT_TILE + own_output + i];
            }
        }
    }

    const int output = first_output + own_output;
    const int left = a.outputs - output;
    UNROLLED for (int i = 0; i < OWN_ROWS; i++) {
        const int row = first_row + own_row + i;
        const int at = (matrix * rows + row) * a.outputs + output;
        if (row < rows && left > 0) {
            if (a.bias_rows)
                add_quad(bias + row % a.bias_rows * a.outputs + output, left, sums[i]);
            if (a.has_skip)
                add_quad(skip + at, left, sums[i]);
            UNROLLED for (int j = 0; j < QUAD; j++) sums[i][j] = activated(sums[i][j], ACTIVATION);
            store_quad(out + at, left, sums[i]);
        }
    }
}

#endif
