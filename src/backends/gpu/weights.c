#include "backends/gpu/weights.h"

#include <stdlib.h>

#include "backends/math/winograd_filter.h"
#include "base/half.h"
#include "net/planes.h"

GpuProduct product_shape(const NetOp *op, const Device *device) {
    GpuProduct shape = {.matrices = 1, .rows = op->rows, .inputs = op->inputs, .outputs = op->outputs};
    if (op->kind == OP_PLANES) {
        shape.inputs *= op->window * op->window;
    } else if (op->kind == OP_CONVOLUTION && !device->convolves) {
        shape.matrices = WINOGRAD_POINTS;
        shape.rows = WINOGRAD_TILES;
    }
    return shape;
}

// Numbers on the host. `owned` is what to free, which is NULL if they are the net's own.
typedef struct HostFloats {
    const float *values;
    size_t count;
    float *owned;
} HostFloats;

static HostFloats zeros(size_t count) {
    float *values = calloc(count + 1, sizeof(float));
    return (HostFloats){values, count, values};
}

// From [planes, taps, outputs] to [outputs, taps, planes], which expand_planes is laid out for.
static void arrange_plane_weights(const float *from, size_t taps, size_t outputs, float *to) {
    for (size_t o = 0; o < outputs; o++)
        for (size_t tap = 0; tap < taps; tap++)
            for (size_t plane = 0; plane < INPUT_PLANES; plane++)
                *to++ = from[(plane * taps + tap) * outputs + o];
}

static void arrange_filter(const Tensor *filter, bool is_direct, float *to) {
    const size_t inputs = (size_t)filter->inputs;
    const size_t pairs = inputs * (size_t)filter->outputs;
    for (size_t pair = 0; pair < pairs; pair++) {
        const float *taps = filter->data + 9 * pair;
        if (!is_direct)
            winograd_filter(taps, to + pair, pairs);
        for (size_t tap = 0; tap < 9 && is_direct; tap++)
            to[(pair / inputs * 9 + tap) * inputs + pair % inputs] = taps[tap];
    }
}

// The tensor in LAYOUT_ROWS, from which the other layouts are made.
static HostFloats as_rows(const Tensor *tensor, const NetOp *op, const Device *device) {
    if (!op || op->kind == OP_DENSE)
        return (HostFloats){tensor->data, tensor->count, NULL};
    const bool is_winograd = op->kind == OP_CONVOLUTION && !device->convolves;
    const HostFloats rows = zeros(is_winograd ? tensor->count / 9 * WINOGRAD_POINTS : tensor->count);
    if (rows.owned && op->kind == OP_CONVOLUTION)
        arrange_filter(tensor, device->convolves, rows.owned);
    else if (rows.owned)
        arrange_plane_weights(tensor->data, (size_t)op->window * (size_t)op->window, (size_t)op->outputs,
                              rows.owned);
    return rows;
}

static HostFloats transposed(const float *from, GpuProduct shape, bool is_padded) {
    const size_t height = (size_t)round_up(shape.inputs, is_padded ? PRODUCT_SLAB : 1);
    const size_t width = (size_t)round_up(shape.outputs, is_padded ? PRODUCT_TILE : 1);
    const HostFloats to = zeros((size_t)shape.matrices * height * width);
    for (size_t matrix = 0; to.owned && matrix < (size_t)shape.matrices; matrix++)
        for (size_t o = 0; o < (size_t)shape.outputs; o++)
            for (size_t i = 0; i < (size_t)shape.inputs; i++)
                to.owned[(matrix * height + i) * width + o] = *from++;
    return to;
}

// Rounds a matrix to int8, and returns either the rounded rows or their scales. Each output
// has a step of its own, such that its largest weight becomes 127.
static Blob in_int8(const float *from, GpuProduct shape, bool wants_scales) {
    const size_t outputs = (size_t)shape.outputs;
    const size_t stride = (size_t)round_up(shape.inputs, INT8_ALIGNMENT);
    const size_t size = wants_scales ? 2 * outputs * sizeof(float) : outputs * stride;
    const Blob blob = {calloc(size, 1), size};
    for (size_t o = 0; blob.data && o < outputs; o++, from += shape.inputs) {
        float peak = 1e-18F;
        for (int i = 0; i < shape.inputs; i++)
            peak = MAX(peak, fabsf(from[i]));
        const float factor = INT8_MAX / peak;
        int sum = 0;
        for (size_t i = 0; i < (size_t)shape.inputs; i++) {
            const int rounded = (int)lrintf(from[i] * factor);
            sum += rounded;
            if (!wants_scales)
                ((int8_t *)blob.data)[o * stride + i] = (int8_t)rounded;
        }
        if (wants_scales) {
            ((float *)blob.data)[o] = 1 / factor;
            ((float *)blob.data)[outputs + o] = (float)sum / factor;
        }
    }
    return blob;
}

static Blob in_precision(HostFloats floats, bool is_half) {
    const size_t size = floats.count * (is_half ? sizeof(uint16_t) : sizeof(float));
    const Blob blob = {floats.values ? malloc(size + 1) : NULL, size};
    if (blob.data && !is_half)
        memcpy(blob.data, floats.values, size);
    for (size_t i = 0; blob.data && is_half && i < floats.count; i++)
        ((uint16_t *)blob.data)[i] = half_from_float(floats.values[i]);
    return blob;
}

// The bytes to upload for a tensor. The blob's data is NULL if memory is short.
static Blob lay_out(const GpuWeights *weights, TensorUse use, bool is_half) {
    const HostFloats rows = as_rows(&weights->net->tensors[use.id], use.product, weights->device);
    Blob blob = {0};
    if (use.layout == LAYOUT_ROWS || !rows.values) {
        blob = in_precision(rows, is_half);
    } else if (use.layout == LAYOUT_INT8 || use.layout == LAYOUT_INT8_SCALES) {
        blob = in_int8(rows.values, product_shape(use.product, weights->device), use.layout != LAYOUT_INT8);
    } else {
        const HostFloats columns =
            transposed(rows.values, product_shape(use.product, weights->device), use.layout == LAYOUT_PACKED);
        blob = in_precision(columns, is_half);
        free(columns.owned);
    }
    free(rows.owned);
    return blob;
}

bool gpu_weights_init(GpuWeights *weights, Device *device, const Net *net, Error *error) {
    *weights = (GpuWeights){device, net, calloc((size_t)net->tensor_count, sizeof *weights->tensors)};
    return weights->tensors || FAIL(error, "out of memory");
}

void gpu_weights_free(GpuWeights *weights) {
    free(weights->tensors);
}

bool gpu_weights_acquire(GpuWeights *weights, TensorUse use, bool is_half, DeviceMemory *memory,
                         Error *error) {
    SharedTensor *shared = &weights->tensors[use.id][use.layout][is_half];
    Device *device = weights->device;
    if (!shared->users) {
        const Blob blob = lay_out(weights, use, is_half);
        if (!blob.data)
            return FAIL(error, "out of memory");
        const bool ok = device->ops->allocate(device, blob.size, blob.data, &shared->memory, error);
        free(blob.data);
        if (!ok)
            return error_for_lack_of_memory(error, device);
    }
    shared->users++;
    *memory = shared->memory;
    return true;
}

void gpu_weights_release(GpuWeights *weights, TensorUse use, bool is_half) {
    SharedTensor *shared = &weights->tensors[use.id][use.layout][is_half];
    if (--shared->users == 0)
        weights->device->ops->release(weights->device, shared->memory);
}
