// Everything that follows a product, in one pass: out = gate(norm(f(in + bias + skip))). A row stays in the
// registers of ROW_THREADS threads, each with PIECES loads of VECTOR elements. `out` may be `in`.
//
// ROWS and WIDTH are the shape for one position. ACTIVATION, BIAS_ROWS, HAS_SKIP, HAS_NORM and HAS_GATE say
// what to do. The norm's tensors are weights2 and bias2, and the gate's are weights3 and bias3. If
// INT8_INPUTS is not 0, `in` holds the integer sums of a product of `side`, whose padded rows are that long,
// and `weights` are the scales of the product's matrix.
// WRITES_REAL stores the result in `out`, and WRITES_INT8 stores it in `extra`, for a product in int8.
#ifdef ROW_KERNEL

enum {
    ROWS_PER_GROUP = THREADS / ROW_THREADS,
    PADDED_WIDTH = (WIDTH + INT8_ALIGNMENT - 1) / INT8_ALIGNMENT * INT8_ALIGNMENT
};

// The left side of each || is known when compiling. For the usual shapes it is true, and no branch remains.
#define IS_IN_BATCH(row) (ROWS % ROWS_PER_GROUP == 0 || (row) < a.positions * ROWS)
#define IS_IN_ROW(piece) (((piece) + 1) * ROW_THREADS * VECTOR <= WIDTH || COLUMN(piece) < WIDTH)
#define COLUMN(piece) (((piece)*ROW_THREADS + THREAD_NUMBER % ROW_THREADS) * VECTOR)
#define EACH_PIECE(piece) UNROLLED for (int piece = 0; piece < PIECES; piece++) if (IS_IN_ROW(piece))
#define EACH_ELEMENT(i) UNROLLED for (int i = 0; i < VECTOR; i++)

// A NaN wins the maximum, so that rounding to int8 does not hide it.
ALWAYS_INLINE float combined(float x, float y, bool is_maximum) {
    if (is_maximum)
        return x > y || x != x ? x : y;
    return x + y;
}

// The sum or the maximum over a row's threads. Every thread of the group must call it. Those of a warp swap
// registers, and the rest goes through `partial`, which has a float for each thread.
ALWAYS_INLINE float over_row(LOCAL float *partial, float own, bool is_maximum) {
    int done = 1;
#if WARP_SIZE
    UNROLLED for (; done < ROW_THREADS && done < WARP_SIZE; done *= 2) own =
        combined(own, warp_swap(own, done), is_maximum);
#endif
    UNROLLED for (; done < ROW_THREADS; done *= 8) {
        const int count = ROW_THREADS / done < 8 ? ROW_THREADS / done : 8;
        const int first = THREAD_NUMBER / (done * count) * (done * count);
        BARRIER();
        partial[THREAD_NUMBER] = own;
        BARRIER();
        own = partial[first];
        for (int i = 1; i < count; i++)
            own = combined(own, partial[first + i * done], is_maximum);
    }
    return own;
}

ALWAYS_INLINE void add_vector(GLOBAL const real *from, float *values) {
    float terms[VECTOR];
    load_vector(VECTOR, from, terms);
    EACH_ELEMENT(i) values[i] += terms[i];
}

ALWAYS_INLINE void scale_and_shift(GLOBAL const real *scales, GLOBAL const real *shifts, float *values) {
    float factors[VECTOR];
    load_vector(VECTOR, scales, factors);
    EACH_ELEMENT(i) values[i] *= factors[i];
    add_vector(shifts, values);
}

// The variance comes from the centred values, since a mean can dwarf it.
ALWAYS_INLINE void normalise(LOCAL float *partial, float epsilon, float values[PIECES][VECTOR]) {
    float sum = 0;
    EACH_PIECE(piece) EACH_ELEMENT(i) sum += values[piece][i];
    const float mean = over_row(partial, sum, false) * (1.0F / WIDTH);
    float squares = 0;
    EACH_PIECE(piece) EACH_ELEMENT(i) {
        values[piece][i] -= mean;
        squares += values[piece][i] * values[piece][i];
    }
    const float scale = inverse_root(over_row(partial, squares, false) * (1.0F / WIDTH) + epsilon);
    EACH_PIECE(piece) EACH_ELEMENT(i) values[piece][i] *= scale;
}

#if INT8_INPUTS
ALWAYS_INLINE void load_sums(GLOBAL const int *from, RowRange range, GLOBAL const float *scales, float *to) {
    int sums[VECTOR];
    float steps[VECTOR];
    float weight_sums[VECTOR];
    load_array<VECTOR>(from, sums);
    load_array<VECTOR>(scales, steps);
    load_array<VECTOR>(scales + WIDTH, weight_sums);
    EACH_ELEMENT(i) to[i] = from_int8_sum(sums[i], range, steps[i], weight_sums[i]);
}
#endif

#if WRITES_INT8
// The range from the least to the greatest number, with zero, fills the 8 bits. That gains a
// bit after an activation, whose outputs are nearly all positive.
ALWAYS_INLINE RowRange range_of(LOCAL float *partial, float values[PIECES][VECTOR]) {
    float above = 0;
    float below = 0;
    EACH_PIECE(piece) EACH_ELEMENT(i) {
        above = combined(above, values[piece][i], true);
        below = vec_max(below, -values[piece][i]);
    }
    below = over_row(partial, below, true);
    RowRange range;
    range.step = (over_row(partial, above, true) + below) * (1.0F / 254) + 1e-30F;
    range.middle = range.step * (float)(128 - nearest_int(below / range.step));
    return range;
}

ALWAYS_INLINE void store_int8(GLOBAL signed char *to, RowRange range, float values[PIECES][VECTOR]) {
    const float factor = 1 / range.step;
    EACH_PIECE(piece) {
        signed char rounded[VECTOR];
        EACH_ELEMENT(i) {
            const int nearest = nearest_int((values[piece][i] - range.middle) * factor);
            rounded[i] = (signed char)(nearest < -128 ? -128 : nearest);
        }
        store_array<VECTOR>(to + COLUMN(piece), rounded);
    }
}
#endif

KERNEL(finish_row) {
    SHARED float partial[THREADS];
    const int row = GROUP_NUMBER * ROWS_PER_GROUP + THREAD_NUMBER / ROW_THREADS;
    const int start = row * WIDTH;
    float values[PIECES][VECTOR];
    EACH_PIECE(piece) {
        if (IS_IN_BATCH(row)) {
#if INT8_INPUTS
            const RowRange range = ranges_of(side, a.positions * ROWS, INT8_INPUTS)[row];
            load_sums((GLOBAL const int *)in + start + COLUMN(piece), range,
                      (GLOBAL const float *)weights + COLUMN(piece), values[piece]);
#else
            load_vector(VECTOR, in + start + COLUMN(piece), values[piece]);
#endif
            if (HAS_SKIP)
                add_vector(skip + start + COLUMN(piece), values[piece]);
        } else {
            EACH_ELEMENT(i) values[piece][i] = 0;
        }
    }
    EACH_PIECE(piece) {
#if BIAS_ROWS
        add_vector(bias + row % BIAS_ROWS * WIDTH + COLUMN(piece), values[piece]);
#endif
        EACH_ELEMENT(i) values[piece][i] = activated(values[piece][i], ACTIVATION);
    }
    if (HAS_NORM) {
        normalise(partial, a.epsilon, values);
        EACH_PIECE(piece) scale_and_shift(weights2 + COLUMN(piece), bias2 + COLUMN(piece), values[piece]);
    }
    if (HAS_GATE) {
        EACH_PIECE(piece) {
            const int at = row % ROWS * WIDTH + COLUMN(piece);
            scale_and_shift(weights3 + at, bias3 + at, values[piece]);
        }
    }
    if (WRITES_REAL && IS_IN_BATCH(row)) {
        EACH_PIECE(piece) store_vector(VECTOR, out + start + COLUMN(piece), values[piece]);
    }
#if WRITES_INT8
    const RowRange range = range_of(partial, values);
    if (IS_IN_BATCH(row)) {
        store_int8((GLOBAL signed char *)extra + row * PADDED_WIDTH, range, values);
        if (THREAD_NUMBER % ROW_THREADS == 0)
            ranges_of(extra, a.positions * ROWS, PADDED_WIDTH)[row] = range;
    }
#endif
}

#endif
