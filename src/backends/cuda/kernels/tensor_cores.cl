// The instructions that a warp's 32 lanes execute together, by the PTX manual.
//
// They work on blocks of 8 rows by 16 bytes, each spread over the warp: lane l has the 4 bytes at l % 4 of
// row l / 4. A tile is four blocks: top left, bottom left, top right and bottom right. A product's sums are
// 16 rows by 8 columns, of which lane l has columns 2 * (l % 4) and the next, in rows l / 4 and l / 4 + 8.
#if defined(TENSOR_ATTENTION_KERNEL) || defined(TENSOR_PRODUCT_KERNEL)

#define LANE (THREAD_NUMBER % WARP_SIZE)
#define WARP (THREAD_NUMBER / WARP_SIZE)

// Loading a tile, a lane gives the address of one block's row: that at this row, and this multiple of 16
// bytes.
#define TILE_ROW (LANE % 16)
#define TILE_COLUMN (LANE / 16)

// Each of these is one instruction. A build for the CPU brings its own.
#ifdef __CUDA_ARCH__
#define SHARED_ADDRESS(pointer) "r"((unsigned)__cvta_generic_to_shared(pointer))
#define FOUR(kind, r) kind((r)[0]), kind((r)[1]), kind((r)[2]), kind((r)[3])

ALWAYS_INLINE void load_tile(const void *row, unsigned *tile) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : FOUR("=r", tile)
                 : SHARED_ADDRESS(row)
                 : "memory");
}

// Each block is transposed in its place, as halves.
ALWAYS_INLINE void load_tile_transposed(const void *row, unsigned *tile) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : FOUR("=r", tile)
                 : SHARED_ADDRESS(row)
                 : "memory");
}

// sums += the two blocks `top` and `bottom`, times the transpose of the block `b`.
ALWAYS_INLINE void multiply_blocks(unsigned top, unsigned bottom, unsigned b, float *sums) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
                 "{%0, %1, %2, %3};"
                 : FOUR("+f", sums)
                 : "r"(top), "r"(bottom), "r"(b));
}

#if CAPABILITY >= 80
// sums += the tile `a`, times the transpose of the two blocks `left` and `right`. The type of the sums says
// what the numbers are: halves with sums in fp32, halves with sums in pairs of halves, or int8.
ALWAYS_INLINE void multiply_tile(const unsigned *a, unsigned left, unsigned right, float *sums) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
                 "{%8, %9}, {%0, %1, %2, %3};"
                 : FOUR("+f", sums)
                 : FOUR("r", a), "r"(left), "r"(right));
}

ALWAYS_INLINE void multiply_tile(const unsigned *a, unsigned left, unsigned right, unsigned *sums) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, "
                 "{%0, %1};"
                 : "+r"(sums[0]), "+r"(sums[1])
                 : FOUR("r", a), "r"(left), "r"(right));
}

ALWAYS_INLINE void multiply_tile(const unsigned *a, unsigned left, unsigned right, int *sums) {
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
                 "{%8, %9}, {%0, %1, %2, %3};"
                 : FOUR("+r", sums)
                 : FOUR("r", a), "r"(left), "r"(right));
}

// Starts to fill 16 bytes of shared memory: `size` of them from global memory, and the rest with zeros.
ALWAYS_INLINE void start_copy(void *to, const void *from, int size) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::SHARED_ADDRESS(to), "l"(from), "r"(size)
                 : "memory");
}

ALWAYS_INLINE void end_copy_group() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for all of this thread's groups of copies but the newest few.
template <int NEWEST> ALWAYS_INLINE void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(NEWEST) : "memory");
}
#endif
#endif

#if CAPABILITY < 80
ALWAYS_INLINE void multiply_tile(const unsigned *a, unsigned left, unsigned right, float *sums) {
    multiply_blocks(a[0], a[1], left, sums);
    multiply_blocks(a[2], a[3], right, sums);
}
#endif

ALWAYS_INLINE unsigned pair_of_halves(float first, float second) {
    return half_from_float(first) | (unsigned)half_from_float(second) << 16;
}

ALWAYS_INLINE float half_of_pair(unsigned pair, int which) {
    return float_from_half((real)(pair >> 16 * which));
}

// 16 bytes, which move in one access.
typedef Array<4, unsigned> Chunk;

#endif
