// The kernels between the matrix products. net.h defines the ops.
#ifdef PLAIN_KERNELS

// A quad of channels in [positions * rows, outputs].
typedef struct Place {
    int row, channel, left, at;
} Place;

ALWAYS_INLINE Place place_of_item(int outputs) {
    const int quads = (outputs + QUAD - 1) / QUAD;
    Place place;
    place.row = ITEM / quads;
    place.channel = ITEM % quads * QUAD;
    place.left = outputs - place.channel;
    place.at = place.row * outputs + place.channel;
    return place;
}

ALWAYS_INLINE void finish_quad(GLOBAL const real *skip, GLOBAL real *out, KernelArguments a, Place place,
                               float *values) {
    if (a.has_skip)
        add_quad(skip + place.at, place.left, values);
    UNROLLED for (int i = 0; i < QUAD; i++) values[i] = activated(values[i], a.activation);
    store_quad(out + place.at, place.left, values);
}

// out = f(in + bias + skip), where out may be in. With `variant`, in is first multiplied by the weights,
// which have the shape of the bias.
KERNEL(finish) {
    const Place place = place_of_item(a.outputs);
    if (place.row >= a.positions * a.rows)
        return;
    const int in_bias = (a.bias_rows > 1 ? place.row % a.bias_rows * a.outputs : 0) + place.channel;
    float values[QUAD];
    load_quad(in + place.at, place.left, values);
    if (a.variant) {
        float factors[QUAD];
        load_quad(weights + in_bias, place.left, factors);
        UNROLLED for (int i = 0; i < QUAD; i++) values[i] *= factors[i];
    }
    if (a.bias_rows)
        add_quad(bias + in_bias, place.left, values);
    finish_quad(skip, out, a, place, values);
}

KERNEL(pool) {
    const Place place = place_of_item(a.outputs);
    if (place.row >= a.positions)
        return;
    float sums[QUAD] = {0, 0, 0, 0};
    for (int square = 0; square < 64; square++)
        add_quad(in + (place.row * 64 + square) * a.outputs + place.channel, place.left, sums);
    UNROLLED for (int i = 0; i < QUAD; i++) sums[i] *= 1.0F / 64;
    store_quad(out + place.at, place.left, sums);
}

KERNEL(excite) {
    const Place place = place_of_item(a.outputs);
    if (place.row >= a.positions * 64)
        return;
    GLOBAL const real *excitation = side + place.row / 64 * 2 * a.outputs + place.channel;
    float values[QUAD];
    float factors[QUAD];
    load_quad(in + place.at, place.left, values);
    load_quad(excitation, place.left, factors);
    UNROLLED for (int i = 0; i < QUAD; i++) values[i] *= sigmoid(factors[i]);
    add_quad(excitation + a.outputs, place.left, values);
    finish_quad(skip, out, a, place, values);
}

// A work group takes a row. The variance comes from the centred values, since a mean can dwarf it.
KERNEL(layer_norm) {
    SHARED float partial[GROUP_SIZE + 8];
    GLOBAL const real *row = in + GROUP_NUMBER * a.outputs;
    const int first = THREAD_NUMBER * QUAD;
    float values[QUAD] = {0, 0, 0, 0};
    for (int c = first; c < a.outputs; c += GROUP_SIZE * QUAD)
        add_quad(row + c, a.outputs - c, values);
    const float mean = group_sum(partial, values[0] + values[1] + values[2] + values[3]) / a.outputs;

    float squares = 0;
    for (int c = first; c < a.outputs; c += GROUP_SIZE * QUAD) {
        load_quad(row + c, a.outputs - c, values);
        UNROLLED for (int i = 0; i < QUAD; i++) squares +=
            c + i < a.outputs ? (values[i] - mean) * (values[i] - mean) : 0.0F;
    }
    const float scale = inverse_root(group_sum(partial, squares) / a.outputs + a.epsilon);

    for (int c = first; c < a.outputs; c += GROUP_SIZE * QUAD) {
        float gammas[QUAD];
        load_quad(row + c, a.outputs - c, values);
        load_quad(weights + c, a.outputs - c, gammas);
        UNROLLED for (int i = 0; i < QUAD; i++) values[i] = (values[i] - mean) * scale * gammas[i];
        add_quad(bias + c, a.outputs - c, values);
        store_quad(out + GROUP_NUMBER * a.outputs + c, a.outputs - c, values);
    }
}

#endif
