// The kernels' vocabulary in CUDA C++. The host defines HALF, as 0 or 1. It includes no header, since a
// machine that only runs the engine has none.

#define KERNEL_PREFIX extern "C" __global__ __launch_bounds__(GROUP_SIZE)
#define ALWAYS_INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__ __align__(16)
#define GROUP_NUMBER ((int)blockIdx.x)
#define THREAD_NUMBER ((int)threadIdx.x)
#define BARRIER() __syncthreads()
#define UNROLLED _Pragma("unroll")

#define vec_exp __expf
#define vec_divide __fdividef
#define inverse_root rsqrtf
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
#define store_real(to, value) (*(to) = narrowed(value))

// One load or store moves it.
struct __align__(4 * sizeof(real)) Four {
    real at[4];
};

#define is_quad_aligned(pointer) ((unsigned long long)(pointer) % sizeof(Four) == 0)

ALWAYS_INLINE void load_four(const real *from, float *to) {
    const Four four = *(const Four *)from;
    UNROLLED for (int i = 0; i < 4; i++) to[i] = widened(four.at[i]);
}

ALWAYS_INLINE void store_four(real *to, const float *from) {
    Four four;
    UNROLLED for (int i = 0; i < 4; i++) four.at[i] = narrowed(from[i]);
    *(Four *)to = four;
}
