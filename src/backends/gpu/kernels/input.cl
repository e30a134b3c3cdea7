// The layers that read the input planes.
#ifdef PLAIN_KERNELS

ALWAYS_INLINE bool is_set(GLOBAL const GpuRequest *request, int plane, int square) {
    return (request->squares[2 * plane + square / 32] >> (square % 32) & 1) != 0;
}

// Writes [positions * 64, taps, planes], for a matrix product to convolve. `variant` is the window's width.
// A thread takes QUAD neighbouring planes.
KERNEL(expand_planes) {
    const int row = ITEM / (a.outputs / QUAD);
    const int column = ITEM % (a.outputs / QUAD) * QUAD;
    if (row >= a.positions * 64)
        return;
    GLOBAL const GpuRequest *request = requests + row / 64;
    const int tap = column / GPU_PLANES;
    const int rank = row % 64 / 8 - (tap / a.variant - a.variant / 2);
    const int file = row % 8 - (tap % a.variant - a.variant / 2);
    const bool is_on_board = rank >= 0 && rank < 8 && file >= 0 && file < 8;
    float values[QUAD];
    UNROLLED for (int i = 0; i < QUAD; i++) {
        const int plane = column % GPU_PLANES + i;
        const float value = plane == GPU_CLOCK_PLANE ? request->clock : 1.0F;
        values[i] = is_on_board && is_set(request, plane, 8 * rank + file) ? value : 0.0F;
    }
    store_quad(out + row * a.outputs + column, QUAD, values);
}

// A thread takes one output.
KERNEL(sum_board) {
    const int position = ITEM / a.outputs;
    const int output = ITEM % a.outputs;
    if (position >= a.positions)
        return;
    float sum = load_real(bias + output);
    for (int word = 0; word < 2 * GPU_BOARD_PLANES; word++) {
        for (unsigned set = requests[position].squares[word]; set;) {
            const int bit = 31 - leading_zeros(set);
            set ^= 1U << bit;
            sum += load_real(weights + (GPU_BOARD_PLANES * (word % 2 * 32 + bit) + word / 2) * a.outputs +
                             output);
        }
    }
    store_real(out + ITEM, sum);
}

#endif
