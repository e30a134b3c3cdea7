// The one GPU executor: each op as kernels and matrix products.
#pragma once

#include "backends/gpu/upload.h"

// Queues the whole net, from the stream's requests to its results.
void gpu_enqueue(const GpuNet *net, Stream *stream, int positions);

// The matrix product or direct convolution at the heart of a step. False if it has none.
bool gpu_product_of(const GpuNet *net, const GpuStep *step, int positions, GpuProduct *product);
