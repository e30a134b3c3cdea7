// Stand-ins for NVIDIA's driver, NVRTC, cuBLASLt and cuDNN, which compute on the CPU. They test the host code
// of the CUDA backends, and say nothing about a real GPU.
//
// They are stricter than the real ones where that finds mistakes: device addresses cannot be followed, new
// memory holds NaNs, every range is checked, and queued work runs only when someone waits for it.
// The environment sets the machine up:
//
//   STANDIN_CARDS=90,52   The cards' compute capabilities.
//   STANDIN_DRIVER=13000  The driver's version.
//   STANDIN_MEGABYTES=N   The memory.
//   STANDIN_WRONG=16      Products in that many bits or fewer come out wrong.
//   STANDIN_LOST=N        The first card is lost after that many batches.
//   STANDIN_NAN=N         It gives NaNs after that many.
//   STANDIN_PLAIN=1       The libraries have no fused kernels, and the driver cannot record graphs.
//   STANDIN_MULTIPROCESSORS=13
//   STANDIN_NAME=TEXT     The cards' name.
//   STANDIN_NO_TENSOR=1   Products in fp16 are very slow unless they are pedantic, as on a GTX 1660.
//   STANDIN_SLOWDOWN=N    Everything takes that many times as long.
//   STANDIN_CACHE=FOLDER  Where compiled kernels are kept.
//   STANDIN_TRACE=1       Each launch is named on standard error, as it is queued.
//   STANDIN_FAULT=KIND:KERNEL  That kernel, or `cublas`, has a fault of that kind:
//       large   Its output is wrong in batches of more than STANDIN_LARGE positions (16), or for cuBLAS rows.
//       nan     In fp16 it gives NaNs for a position whose 50-move count is 33.
//       slow, abort, hang, lost
//
// Events tell the time by a clock of their own, on which each launch has a made-up cost. So a race always
// ends alike, and the fast paths win it.
#pragma once

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/half.h"
#include "warp.h"

// For what the documentation forbids, or leaves undefined.
#define REQUIRE(condition) ((condition) ? (void)0 : standin_abort(#condition, __func__))
_Noreturn void standin_abort(const char *condition, const char *function);

long standin_setting(const char *name, long usual);

bool standin_has_fault(const char *kind, const char *kernel);
void standin_lose_card(void);

// Moves the clock on, by that many of its ticks.
void standin_spend(double ticks);

// The index of the card whose context is current on this thread. There must be one.
int standin_card(void);

// Counts what has been created and not destroyed, which must be nothing at the end.
void *standin_new(size_t size);
void standin_delete(void *object);

// The host's view of device memory, which must lie in one allocation on the current card.
void *standin_memory(CUdeviceptr address, size_t size);
size_t standin_memory_size(CUdeviceptr allocation);
bool standin_is_pinned(const void *start, size_t size);

// Queues run(a copy of the arguments).
void standin_enqueue(CUstream stream, void (*run)(const void *arguments), const void *arguments, size_t size);
bool standin_is_recording(void);

// The same for a kernel, ours or a library's, which counts as a launch.
void standin_launch(CUstream stream, const char *name, void (*run)(const void *arguments),
                    const void *arguments, size_t size);

typedef struct ThreadBlock {
    void (*run)(const void *context); // For each thread.
    const void *context;
    int threads;
    unsigned *thread_number; // The kernel's threadIdx.
} ThreadBlock;

extern const KernelServices STANDIN_SERVICES;
void standin_run_block(const ThreadBlock *block, bool is_backwards);

// The stand-ins are built for the machine that runs them, and spend much of their time on these two.
#ifdef __F16C__
#include <immintrin.h>
#define float_from_half _cvtsh_ss
#define half_from_float(value) ((uint16_t)_mm_extract_epi16(_mm_cvtps_ph(_mm_set_ss(value), 0), 0))
#endif

static inline float standin_load(const void *array, size_t index, bool is_half) {
    return is_half ? float_from_half(((const uint16_t *)array)[index]) : ((const float *)array)[index];
}

static inline void standin_store(void *array, size_t index, bool is_half, float value) {
    if (is_half)
        ((uint16_t *)array)[index] = half_from_float(value);
    else
        ((float *)array)[index] = value;
}

// Matrices for standin_multiply() have their rows padded with zeros to a multiple of this.
enum { STANDIN_TILE = 32 };

static inline size_t standin_padded(size_t rows) {
    return (rows + STANDIN_TILE - 1) / STANDIN_TILE * STANDIN_TILE;
}

// product = matrix * vector, where the matrix is stored by columns. With `half_sums` the sums are rounded to
// fp16 after every 16 terms, as tensor cores do.
void standin_multiply(const float *matrix, size_t padded_rows, size_t columns, const float *vector,
                      bool half_sums, float *product);
