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
#pragma once

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/half.h"

// For what the documentation forbids, or leaves undefined.
#define REQUIRE(condition) ((condition) ? (void)0 : standin_abort(#condition, __func__))
_Noreturn void standin_abort(const char *condition, const char *function);

long standin_setting(const char *name, long usual);

// The index of the card whose context is current on this thread. There must be one.
int standin_card(void);

// Counts what has been created and not destroyed, which must be nothing at the end.
void *standin_new(size_t size);
void standin_delete(void *object);

// The host's view of device memory, which must lie in one allocation on the current card.
void *standin_memory(CUdeviceptr address, size_t size);
bool standin_is_pinned(const void *start, size_t size);

// Queues run(a copy of the arguments).
void standin_enqueue(CUstream stream, void (*run)(const void *arguments), const void *arguments, size_t size);
bool standin_is_recording(void);

static inline float standin_load(const void *array, size_t index, bool is_half) {
    return is_half ? float_from_half(((const uint16_t *)array)[index]) : ((const float *)array)[index];
}

static inline void standin_store(void *array, size_t index, bool is_half, float value) {
    if (is_half)
        ((uint16_t *)array)[index] = half_from_float(value);
    else
        ((float *)array)[index] = value;
}

static inline float standin_dot(const float *a, const float *b, size_t count) {
    float sums[8] = {0};
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        for (size_t lane = 0; lane < 8; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
}
