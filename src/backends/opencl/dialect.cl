// The kernels' vocabulary in OpenCL C 1.2. The host defines IS_CPU, as 0 or 1.

#define KERNEL_PREFIX __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define GROUP_NUMBER ((int)get_group_id(0))
#define THREAD_NUMBER ((int)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define WARP_SIZE 0 // Threads share nothing but memory.

// On a GPU, unrolling keeps arrays in registers. On a CPU it only makes compiling slow.
#if IS_CPU
#define UNROLLED
#define UNROLLED_BY_8
#else
#define UNROLLED _Pragma("unroll")
#define UNROLLED_BY_8 _Pragma("unroll 8")
#endif

#define vec_exp exp
#define vec_divide(a, b) ((a) / (b))
#define inverse_root rsqrt
#define leading_zeros(bits) ((int)clz(bits))

// The loads and stores of halves need no extension.
#if HALF
typedef half real;
#define load_real(from) vload_half(0, from)
#define store_unchecked(to, value) vstore_half(value, 0, to)
#define load_several(count, from, to) vstore##count(vloada_half##count(0, from), 0, to)
#define store_several(count, to, from) vstorea_half##count(vload##count(0, from), 0, to)
#else
typedef float real;
#define load_real(from) (*(from))
#define store_unchecked(to, value) (*(to) = (value))
#define load_several(count, from, to) vstore##count(*(GLOBAL const float##count *)(from), 0, to)
#define store_several(count, to, from) (*(GLOBAL float##count *)(to) = vload##count(0, from))
#endif

ALWAYS_INLINE void load_vector(int count, GLOBAL const real *from, float *to) {
    if (count == 8)
        load_several(8, from, to);
    else if (count == 4)
        load_several(4, from, to);
    else if (count == 2)
        load_several(2, from, to);
    else
        *to = load_real(from);
}

ALWAYS_INLINE void store_vector_unchecked(int count, GLOBAL real *to, const float *from) {
    if (count == 8)
        store_several(8, to, from);
    else if (count == 4)
        store_several(4, to, from);
    else if (count == 2)
        store_several(2, to, from);
    else
        store_unchecked(to, *from);
}
