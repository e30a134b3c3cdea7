// Put before the real kernels' source, this makes a C++ compiler accept it.
#include <math.h>

#include "base/half.h"

struct Index {
    unsigned x;
};

extern "C" {
Index blockIdx, threadIdx;
void (*standin_barrier)(void);
}

#define __global__
#define __device__
#define __launch_bounds__(threads)
#define __forceinline__ inline
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __syncthreads() standin_barrier()
#define __expf expf
#define __fdividef(a, b) ((a) / (b))
#define __clz __builtin_clz
#define rsqrtf(x) (1 / sqrtf(x))
#undef ALWAYS_INLINE
