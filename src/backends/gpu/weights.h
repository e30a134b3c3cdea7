// A net's tensors on a device, in the layouts and precisions that paths want. Two paths that want the same
// share it, so trying a candidate uploads only what that changes.
#pragma once

#include "backends/gpu/device.h"
#include "net/net.h"

// The layouts of a product's weights. Every other tensor stays as the net has it.
typedef enum {
    LAYOUT_ROWS,        // [matrices, outputs, inputs], for the vendors' libraries and our tensor cores.
    LAYOUT_TRANSPOSED,  // [inputs, outputs].
    LAYOUT_PACKED,      // [matrices, inputs, outputs], padded for our portable product.
    LAYOUT_INT8,        // The rounded rows, as kernels/layout.h describes them.
    LAYOUT_INT8_SCALES, // Each output's step, and then the sum of each output's weights.
    LAYOUT_COUNT,
} Layout;

// One of the net's tensors in one layout. A zeroed one stands for none.
typedef struct TensorUse {
    TensorId id;
    Layout layout;
    const NetOp *product; // The op whose matrix the tensor is; or NULL to upload the tensor unchanged.
} TensorUse;

typedef struct SharedTensor {
    DeviceMemory memory;
    int users;
} SharedTensor;

typedef struct GpuWeights {
    Device *device;
    const Net *net;
    SharedTensor (*tensors)[LAYOUT_COUNT][2]; // By number, layout, and whether it is in fp16.
} GpuWeights;

bool gpu_weights_init(GpuWeights *weights, Device *device, const Net *net, Error *error);

// Every tensor must have been released.
void gpu_weights_free(GpuWeights *weights);

// It fails only for lack of memory, or with a lost device.
bool gpu_weights_acquire(GpuWeights *weights, TensorUse use, bool is_half, DeviceMemory *memory,
                         Error *error);
void gpu_weights_release(GpuWeights *weights, TensorUse use, bool is_half);

// The sizes of the product at the heart of an op, with its rows for one position.
GpuProduct product_shape(const NetOp *op, const Device *device);
