// The kernels' vocabulary in CUDA C++. It includes no header, since a machine that only runs the engine has
// none. The host defines CAPABILITY, the card's as 10 * major + minor.

// With RESIDENT_GROUPS, the compiler uses few enough registers for a multiprocessor to hold that many groups.
#ifdef RESIDENT_GROUPS
#define KERNEL_PREFIX extern "C" __global__ __launch_bounds__(THREADS, RESIDENT_GROUPS)
#else
#define KERNEL_PREFIX extern "C" __global__ __launch_bounds__(THREADS)
#endif
#define ALWAYS_INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__ __align__(16)
#define GROUP_NUMBER ((int)blockIdx.x)
#define THREAD_NUMBER ((int)threadIdx.x)
#define BARRIER() __syncthreads()
#define UNROLLED _Pragma("unroll")
#define UNROLLED_BY_8 _Pragma("unroll 8")

#define WARP_SIZE 32
// The value of the lane whose number differs from this one's in those bits. The whole warp must take part.
#define warp_swap(value, bits) __shfl_xor_sync(0xffffffffU, value, bits)

#define vec_exp __expf
#define vec_divide __fdividef
#define inverse_root rsqrtf
#define nearest_int __float2int_rn
#define leading_zeros(bits) __clz((int)(bits))

#if HALF
typedef unsigned short real;
#ifdef __CUDA_ARCH__
ALWAYS_INLINE float float_from_half(real stored) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(stored));
    return value;
}

ALWAYS_INLINE real half_from_float(float value) {
    real stored;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(stored) : "f"(value));
    return stored;
}
#endif
#define widened float_from_half
#define narrowed half_from_float
#else
typedef float real;
#define widened
#define narrowed
#endif

#define load_real(from) widened(*(from))
#define store_unchecked(to, value) (*(to) = narrowed(value))

// The alignment lets the compiler move it in accesses of up to 16 bytes.
template <int COUNT, typename T> struct __align__(COUNT * sizeof(T) < 16 ? COUNT * sizeof(T) : 16) Array {
    T at[COUNT];
};

template <int COUNT, typename T> ALWAYS_INLINE void load_array(const T *from, T *to) {
    const Array<COUNT, T> array = *(const Array<COUNT, T> *)from;
    UNROLLED for (int i = 0; i < COUNT; i++) to[i] = array.at[i];
}

template <int COUNT, typename T> ALWAYS_INLINE void store_array(T *to, const T *from) {
    Array<COUNT, T> array;
    UNROLLED for (int i = 0; i < COUNT; i++) array.at[i] = from[i];
    *(Array<COUNT, T> *)to = array;
}

template <int COUNT> ALWAYS_INLINE void load_reals(const real *from, float *to) {
    real stored[COUNT];
    load_array<COUNT>(from, stored);
    UNROLLED for (int i = 0; i < COUNT; i++) to[i] = widened(stored[i]);
}

template <int COUNT> ALWAYS_INLINE void store_reals(real *to, const float *from) {
    real stored[COUNT];
    UNROLLED for (int i = 0; i < COUNT; i++) stored[i] = narrowed(from[i]);
    store_array<COUNT>(to, stored);
}

#define load_vector(count, from, to) load_reals<count>(from, to)
#define store_vector_unchecked(count, to, from) store_reals<count>(to, from)

// Where a buffer in int8 has its RowRanges.
#define ranges_of(buffer, rows, padded_width) ((RowRange *)((char *)(buffer) + (rows) * (padded_width)))
