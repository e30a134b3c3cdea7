#include "backends/gpu/upload.h"

#include <stdlib.h>

#include "backends/math/winograd_filter.h"
#include "base/half.h"
#include "net/planes.h"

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

// `op` is NULL for a bias.
static bool upload_tensor(Device *device, const Tensor *tensor, const NetOp *op, DeviceMemory *memory,
                          Error *error) {
    const bool is_filter = tensor->kind == TENSOR_FILTER;
    const size_t count =
        is_filter && !device->convolves ? tensor->count / 9 * WINOGRAD_POINTS : tensor->count;
    float *arranged = calloc(count, sizeof(float) + sizeof(uint16_t));
    if (!arranged)
        return FAIL(error, "out of memory");
    const float *values = arranged;
    if (is_filter)
        arrange_filter(tensor, device->convolves, arranged);
    else if (op && op->kind == OP_PLANES)
        arrange_plane_weights(tensor->data, (size_t)op->window * (size_t)op->window, (size_t)op->outputs,
                              arranged);
    else
        values = tensor->data;
    uint16_t *halves = (uint16_t *)(arranged + count);
    for (size_t i = 0; i < count && device->is_half; i++)
        halves[i] = half_from_float(values[i]);
    const bool ok = device->ops->allocate(device, count * element_size(device),
                                          device->is_half ? (const void *)halves : values, memory, error);
    free(arranged);
    if (!ok)
        error_prefix(error, "the net does not fit in the memory of %s; use a smaller one, or fp16",
                     device->name);
    return ok;
}

static bool upload_once(GpuNet *gpu_net, const Net *net, TensorId id, const NetOp *op, Error *error) {
    return !id || gpu_net->tensors[id].address ||
           upload_tensor(gpu_net->device, &net->tensors[id], op, &gpu_net->tensors[id], error);
}

static int scratch_of(const NetOp *op, const Device *device) {
    if (op->kind == OP_PLANES)
        return SQUARES * INPUT_PLANES * op->window * op->window;
    if (op->kind == OP_CONVOLUTION && !device->convolves)
        return WINOGRAD_POINTS * WINOGRAD_TILES * (op->inputs + op->outputs);
    return 0;
}

static void add_step(GpuNet *gpu_net, const Net *net, const NetOp *op) {
    gpu_net->steps[gpu_net->step_count++] = (GpuStep){*op,
                                                      gpu_net->tensors[op->weights],
                                                      gpu_net->tensors[op->bias],
                                                      (int)net_offset(net, op->in),
                                                      (int)net_offset(net, op->side),
                                                      (int)net_offset(net, op->skip),
                                                      (int)net_offset(net, op->out)};
    gpu_net->elements = MAX(gpu_net->elements, gpu_net->scratch + scratch_of(op, gpu_net->device));
    if (op->kind == OP_VALUE)
        gpu_net->value_outputs = op->inputs;
    if (op->kind == OP_POLICY_CONVOLUTION || op->kind == OP_POLICY_ATTENTION)
        gpu_net->policy_variant = op->kind == OP_POLICY_CONVOLUTION ? READ_CONVOLUTION : READ_ATTENTION;
}

bool gpu_net_upload(GpuNet *gpu_net, const Net *net, Device *device, Error *error) {
    *gpu_net = (GpuNet){.device = device,
                        .steps = calloc((size_t)net->op_count, sizeof(GpuStep)),
                        .tensors = calloc((size_t)net->tensor_count, sizeof(DeviceMemory)),
                        .scratch = (int)net->activation_size,
                        .policy_variant = READ_DENSE};
    if (!gpu_net->steps || !gpu_net->tensors)
        return FAIL(error, "out of memory");
    gpu_net->tensor_count = net->tensor_count;
    for (const NetOp *op = net->ops; op < net->ops + net->op_count; op++) {
        if (!upload_once(gpu_net, net, op->weights, op, error) ||
            !upload_once(gpu_net, net, op->bias, NULL, error))
            return false;
        add_step(gpu_net, net, op);
    }
    return true;
}

void gpu_net_free(GpuNet *gpu_net) {
    for (int i = 0; i < gpu_net->tensor_count; i++)
        if (gpu_net->tensors[i].address)
            gpu_net->device->ops->release(gpu_net->device, gpu_net->tensors[i]);
    free(gpu_net->tensors);
    free(gpu_net->steps);
    *gpu_net = (GpuNet){0};
}
