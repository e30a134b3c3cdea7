// The kernels are written in what OpenCL C and CUDA C++ have in common. A dialect file comes before this one,
// and hides the rest. `real` is the type that activations and weights are stored in; all sums are in float.
//
// The host puts macros before all of it: HALF, as 0 or 1; THREADS, the size of a work group; and one that
// picks the kernels to compile. PLAIN_KERNELS picks those that run any net. Each of the others is compiled by
// itself, for one shape, which further macros give.

#define KERNEL(name)                                                                                         \
    KERNEL_PREFIX void name(GLOBAL const real *in, GLOBAL const real *side, GLOBAL const real *skip,         \
                            GLOBAL real *out, GLOBAL real *extra, GLOBAL const GpuRequest *requests,         \
                            GLOBAL float *results, GLOBAL const real *weights, GLOBAL const real *bias,      \
                            GLOBAL const real *weights2, GLOBAL const real *bias2,                           \
                            GLOBAL const real *weights3, GLOBAL const real *bias3, KernelArguments a)

#define ITEM (GROUP_NUMBER * THREADS + THREAD_NUMBER)

typedef float Vec;

#define vec_set(value) ((float)(value))
#define vec_fma(a, b, c) ((a) * (b) + (c))

// Unlike fmax() and fmin(), these pass on a NaN in `b`, so that the host sees it.
ALWAYS_INLINE float vec_max(float a, float b) {
    return a > b ? a : b;
}

ALWAYS_INLINE float vec_min(float a, float b) {
    return a < b ? a : b;
}

// The nearest number that `real` can hold, rather than an infinity, which the next layer would turn into NaN.
ALWAYS_INLINE float saturated(float value) {
    return HALF ? vec_max(-65504.0F, vec_min(65504.0F, value)) : value;
}

#define store_real(to, value) store_unchecked(to, saturated(value))

// Stores 1, 2, 4 or 8 elements in one access. They must be aligned to their whole size, as for load_vector().
#define store_vector(count, to, from)                                                                        \
    do {                                                                                                     \
        float safe[count];                                                                                   \
        UNROLLED for (int at = 0; at < (count); at++) safe[at] = saturated((from)[at]);                      \
        store_vector_unchecked(count, to, safe);                                                             \
    } while (0)

// The product of a row and a column in int8, from the sum over their integers. layout.h has the formats.
ALWAYS_INLINE float from_int8_sum(int sum, RowRange row, float weight_step, float weight_sum) {
    return (float)sum * (row.step * weight_step) + row.middle * weight_sum;
}

#define is_quad_aligned(pointer) ((size_t)(pointer) % (QUAD * (HALF ? 2 : 4)) == 0)

// Loads up to QUAD elements; `left` is how many the row still has. The others load as zero.
ALWAYS_INLINE void load_quad(GLOBAL const real *from, int left, float *to) {
    if (left >= QUAD && is_quad_aligned(from))
        load_vector(4, from, to);
    else
        UNROLLED for (int i = 0; i < QUAD; i++) to[i] = i < left ? load_real(from + i) : 0.0F;
}

ALWAYS_INLINE void store_quad(GLOBAL real *to, int left, const float *from) {
    if (left >= QUAD && is_quad_aligned(to)) {
        store_vector(4, to, from);
    } else {
        UNROLLED for (int i = 0; i < QUAD; i++) {
            if (i < left)
                store_real(to + i, from[i]);
        }
    }
}

ALWAYS_INLINE void add_quad(GLOBAL const real *from, int left, float *sums) {
    float terms[QUAD];
    load_quad(from, left, terms);
    UNROLLED for (int i = 0; i < QUAD; i++) sums[i] += terms[i];
}

// Adds up a value over the work group. Every thread must call it, and each gets the sum. `partial` has
// GROUP_SIZE + 8 floats.
ALWAYS_INLINE float group_sum(LOCAL float *partial, float term) {
    partial[THREAD_NUMBER] = term;
    BARRIER();
    if (THREAD_NUMBER < 8) {
        float part = 0;
        UNROLLED for (int i = 0; i < GROUP_SIZE; i += 8) part += partial[i + THREAD_NUMBER];
        partial[GROUP_SIZE + THREAD_NUMBER] = part;
    }
    BARRIER();
    float sum = 0;
    UNROLLED for (int i = 0; i < 8; i++) sum += partial[GROUP_SIZE + i];
    return sum;
}
