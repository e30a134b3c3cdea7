// A net on a device: its ops, with the weights in the layout and the precision that the device wants.
#pragma once

#include "backends/gpu/device.h"
#include "net/net.h"

typedef struct GpuStep {
    NetOp op;
    DeviceMemory weights, bias;
    int in, side, skip, out; // The buffers' offsets, in elements per position; -1 for none.
} GpuStep;

typedef struct GpuNet {
    Device *device;
    GpuStep *steps;
    DeviceMemory *tensors;
    int step_count, tensor_count;
    int scratch;  // The offset of the memory that an op uses within itself.
    int elements; // Per position, with that.
    int policy_variant, value_outputs;
} GpuNet;

// Call gpu_net_free() even after a failure.
bool gpu_net_upload(GpuNet *gpu_net, const Net *net, Device *device, Error *error);
void gpu_net_free(GpuNet *gpu_net);
