// The kernels are written in what OpenCL C and CUDA C++ have in common. A dialect file comes before this one,
// and hides the rest. `real` is the type that activations and weights are stored in; all sums are in float.

#define KERNEL(name)                                                                                         \
    KERNEL_PREFIX void name(GLOBAL real *memory, GLOBAL const real *weights, GLOBAL const real *bias,        \
                            GLOBAL const GpuRequest *requests, GLOBAL float *results, KernelArguments a)

#define ITEM (GROUP_NUMBER * GROUP_SIZE + THREAD_NUMBER)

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

// Up to QUAD elements; `left` is how many the row still has. The others load as zero.
ALWAYS_INLINE void load_quad(GLOBAL const real *from, int left, float *to) {
    if (left >= QUAD && is_quad_aligned(from))
        load_four(from, to);
    else
        UNROLLED for (int i = 0; i < QUAD; i++) to[i] = i < left ? load_real(from + i) : 0.0F;
}

ALWAYS_INLINE void store_quad(GLOBAL real *to, int left, const float *from) {
    if (left >= QUAD && is_quad_aligned(to)) {
        store_four(to, from);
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

// Every thread of the group must call it, and gets the sum. `partial` has GROUP_SIZE + 8 floats.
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
