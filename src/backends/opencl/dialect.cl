// The kernels' vocabulary in OpenCL C 1.2. The host defines HALF and IS_CPU, as 0 or 1.

#define KERNEL_PREFIX __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define GROUP_NUMBER ((int)get_group_id(0))
#define THREAD_NUMBER ((int)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

// On a GPU, unrolling keeps arrays in registers. On a CPU it only makes compiling slow.
#if IS_CPU
#define UNROLLED
#else
#define UNROLLED _Pragma("unroll")
#endif

#define vec_exp exp
#define vec_divide(a, b) ((a) / (b))
#define inverse_root rsqrt
#define leading_zeros(bits) ((int)clz(bits))

// OpenCL's vector loads need only an element's alignment, and those of halves need no extension.
#define is_quad_aligned(pointer) true
#if HALF
typedef half real;
#define load_real(from) vload_half(0, from)
#define store_real(to, value) vstore_half(value, 0, to)
#define load_four(from, to) vstore4(vload_half4(0, from), 0, to)
#define store_four(to, from) vstore_half4(vload4(0, from), 0, to)
#else
typedef float real;
#define load_real(from) (*(from))
#define store_real(to, value) (*(to) = (value))
#define load_four(from, to) vstore4(vload4(0, from), 0, to)
#define store_four(to, from) vstore4(vload4(0, from), 0, to)
#endif
