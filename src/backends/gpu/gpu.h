// A backend on any Device. It has a fixed few streams, each with its own activations, and lanes take them in
// turn: so device memory does not grow with the number of threads.
#pragma once

#include "backends/backend.h"
#include "backends/gpu/upload.h"
#include "backends/verify.h"

enum { MAX_STREAMS = 2 };

typedef enum { GPU_FP32, GPU_FP16, GPU_AUTO } GpuPrecision;

// A backend's `state`.
typedef struct Gpu {
    Device *device;
    GpuNet net;
    Probe probe;
    int min_batch, max_batch; // Of one pass through the net. A larger batch takes several.
    Monitor monitor;          // Guards the rest, and the device.
    Stream *streams[MAX_STREAMS];
    int stream_count;
    unsigned turn;
} Gpu;

// open.c: takes over the device, which may be NULL after a failure. The `precision` key overrides
// `precision`.
bool gpu_open(Backend *backend, const BackendConfig *config, Device *device, GpuPrecision precision,
              Error *error);
void gpu_close(Backend *backend);

// lane.c
bool gpu_open_lane(Lane *lane, Error *error);
void gpu_close_lane(Lane *lane);
bool gpu_submit(Lane *lane, Error *error);
BatchStatus gpu_wait(Lane *lane, Error *error);

#define GPU_BACKEND_OPS                                                                                      \
    .needs_net = true, .close = gpu_close, .open_lane = gpu_open_lane, .close_lane = gpu_close_lane,         \
    .submit = gpu_submit, .wait = gpu_wait
