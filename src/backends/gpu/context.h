// What all the paths of one net on one device share: the streams, the weights and the compiled kernels.
#pragma once

#include "backends/gpu/weights.h"

enum { MAX_STREAMS = 2 };

typedef struct LoadedKernel LoadedKernel;

typedef struct GpuContext {
    Device *device;
    Net *net; // Kept, since a step down to a safer path needs the weights again.
    GpuWeights weights;
    LoadedKernel *kernels;
    Stream *streams[MAX_STREAMS];
    int stream_count;
    int min_batch, max_batch; // Of one pass through the net. A larger batch takes several.
    Notifier notifier;
} GpuContext;

// The caller first sets the device, the notifier, the number of streams and the batch sizes. Call
// context_close() even after a failure; it also closes the device.
bool context_open(GpuContext *context, const Net *net, Error *error);
void context_close(GpuContext *context);

// The kernel of that name, compiled with those macros. Each is loaded once.
Kernel *context_kernel(GpuContext *context, const char *name, const char *macros, Error *error);

// A batch is padded to one of a limited set of sizes, so that each size can be checked and have a CUDA graph.
// This returns the least such size that holds `count` positions. It wastes at most an eighth, or 3 places.
int context_batch_size(const GpuContext *context, int count);

// Forgets the streams' failures, once their work is done.
void context_recover(GpuContext *context);
