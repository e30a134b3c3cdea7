// What a kernel that was compiled for the CPU asks of the stand-in's driver. cuda_on_cpu.inc includes it too.
#pragma once

// The instructions that a warp's lanes execute together.
typedef enum {
    WARP_SYNC,
    WARP_SHUFFLE,
    WARP_LOAD,            // ldmatrix.x4
    WARP_LOAD_TRANSPOSED, // ldmatrix.x4.trans
    WARP_MMA_K8,          // mma.m16n8k8, halves with sums in fp32
    WARP_MMA_K16,         // mma.m16n8k16, likewise
    WARP_MMA_K16_HALF,    // mma.m16n8k16, with sums in fp16
    WARP_MMA_K32_INT8,    // mma.m16n8k32, with sums in int32
} WarpInstruction;

// One lane's registers for one of them.
typedef struct WarpOperands {
    WarpInstruction instruction;
    unsigned a[4], b[2]; // A shuffle has its value in a[0], and its mask in b[0].
    const void *address;
    void *result; // A product adds to it.
} WarpOperands;

typedef struct KernelServices {
    void (*barrier)(void);
    void (*warp)(const WarpOperands *operands); // It returns when the whole warp has been there.
    void (*start_copy)(void *to, const void *from, int size);
    void (*end_copy_group)(void);
    void (*await_copies)(int newest);
} KernelServices;

enum { LANES = 32 };

void warp_execute(const WarpOperands *const lanes[LANES]);
