// Put before the real kernels' source, this makes a C++ compiler accept it. The C++ library's headers are kept
// out, since they take longer to compile than a kernel.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>

#include "base/half.h"
#include "warp.h"

// The processor's own conversions, without the time that <immintrin.h> takes to compile.
#ifdef __F16C__
static inline float widen_with_f16c(unsigned half) {
    float value;
    asm("vcvtph2ps %1, %0" : "=x"(value) : "x"(half));
    return value;
}

static inline uint16_t narrow_with_f16c(float value) {
    unsigned half;
    asm("vcvtps2ph $0, %1, %0" : "=x"(half) : "x"(value));
    return (uint16_t)half;
}

#define float_from_half widen_with_f16c
#define half_from_float narrow_with_f16c
#endif

struct Index {
    unsigned x;
};

extern "C" {
Index blockIdx, threadIdx;
KernelServices standin;
}

#define __global__
#define __device__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __syncthreads() standin.barrier()
#define __expf expf
#define __fdividef(a, b) ((a) / (b))
#define __float2int_rn(x) ((int)lrintf(x))
#define __clz __builtin_clz
#define rsqrtf(x) (1 / sqrtf(x))
#undef ALWAYS_INLINE

static inline void in_warp(const WarpOperands &operands) {
    standin.warp(&operands);
}

static inline void __syncwarp() {
    in_warp({WARP_SYNC});
}

static inline float __shfl_xor_sync(unsigned lanes, float value, int mask) {
    if (lanes != 0xffffffffU)
        __builtin_trap();
    in_warp({WARP_SHUFFLE, {bits_of_float(value)}, {(unsigned)mask}, 0, &value});
    return value;
}

// In place of the inline assembly of tensor_cores.cl.

static inline void load_tile(const void *row, unsigned *tile) {
    in_warp({WARP_LOAD, {}, {}, row, tile});
}

static inline void load_tile_transposed(const void *row, unsigned *tile) {
    in_warp({WARP_LOAD_TRANSPOSED, {}, {}, row, tile});
}

static inline void multiply_blocks(unsigned top, unsigned bottom, unsigned b, float *sums) {
    in_warp({WARP_MMA_K8, {top, bottom}, {b}, 0, sums});
}

#if CAPABILITY >= 80
#define MULTIPLY_TILE(Sum, instruction)                                                                      \
    static inline void multiply_tile(const unsigned *a, unsigned left, unsigned right, Sum *sums) {          \
        in_warp({instruction, {a[0], a[1], a[2], a[3]}, {left, right}, 0, sums});                            \
    }
MULTIPLY_TILE(float, WARP_MMA_K16)
MULTIPLY_TILE(unsigned, WARP_MMA_K16_HALF)
MULTIPLY_TILE(int, WARP_MMA_K32_INT8)

#define start_copy standin.start_copy
#define end_copy_group standin.end_copy_group

template <int NEWEST> static inline void await_copies() {
    standin.await_copies(NEWEST);
}
#endif
