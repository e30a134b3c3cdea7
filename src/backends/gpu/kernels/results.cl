// The kernels that write what the host reads, always in fp32.
#ifdef PLAIN_KERNELS

// This thread's part of a dot product.
ALWAYS_INLINE float partial_dot(GLOBAL const real *x, GLOBAL const real *y, int count) {
    float sum = 0;
    for (int i = THREAD_NUMBER; i < count; i += GROUP_SIZE)
        sum += load_real(x + i) * load_real(y + i);
    return sum;
}

ALWAYS_INLINE float partial_convolution(GLOBAL const real *board, GLOBAL const real *filter, int channels,
                                        int from) {
    float sum = 0;
    for (int tap = 0; tap < 9; tap++) {
        const int rank = from / 8 + tap / 3 - 1;
        const int file = from % 8 + tap % 3 - 1;
        if (rank >= 0 && rank < 8 && file >= 0 && file < 8)
            sum += partial_dot(board + (8 * rank + file) * channels, filter + tap * channels, channels);
    }
    return sum;
}

ALWAYS_INLINE float partial_attention(GLOBAL const real *board, GLOBAL const real *promotions, int depth,
                                      int move) {
    GLOBAL const real *key = board + (move / 64 % 64 * 2 + 1) * depth;
    const float sum = partial_dot(board + move % 64 * 2 * depth, key, depth);
    if (move / 4096 == GPU_NO_PROMOTION)
        return sum;
    return sum + partial_dot(promotions + move / 4096 * depth, key, depth) +
           partial_dot(promotions + 3 * depth, key, depth);
}

// The legal moves' logits. A work group takes a move at a time. `variant` says how to read one.
KERNEL(policy) {
    SHARED float partial[GROUP_SIZE + 8];
    const int position = GROUP_NUMBER / POLICY_GROUPS;
    GLOBAL const real *board = in + position * a.rows * a.inputs;
    const int move_count = requests[position].move_count;
    for (int i = GROUP_NUMBER % POLICY_GROUPS; i < move_count; i += POLICY_GROUPS) {
        const int move = requests[position].moves[i];
        const int output = a.variant == READ_DENSE ? move : move / 64;
        float part = 0;
        if (a.variant == READ_DENSE)
            part = partial_dot(board, weights + output * a.inputs, a.inputs);
        else if (a.variant == READ_CONVOLUTION)
            part = partial_convolution(board, weights + output * 9 * a.inputs, a.inputs, move % 64);
        else
            part = partial_attention(board, weights, a.inputs / 2, move);
        const float sum = group_sum(partial, part);
        if (THREAD_NUMBER == 0)
            results[position * RESULT_FLOATS + RESULT_LOGITS + i] =
                a.bias_rows ? sum + load_real(bias + output) : sum;
    }
}

// Copies a head's few outputs into the result, starting at its float number `variant`. A thread copies one.
KERNEL(copy_result) {
    if (ITEM < a.positions * a.inputs)
        results[ITEM / a.inputs * RESULT_FLOATS + a.variant + ITEM % a.inputs] = load_real(in + ITEM);
}

#endif
