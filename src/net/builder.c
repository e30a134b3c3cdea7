#include "net/builder.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "net/tensor.h"
#include "os/memory.h"

// The largest nets in use have 32,768 channels in one layer, and some 400 ops.
enum { MAX_SIZE = 1 << 17, MAX_OPS = 4096, MAX_TENSORS = 4 * MAX_OPS };

void builder_start(Builder *builder) {
    Net *net = builder->net;
    net->ops = calloc(MAX_OPS, sizeof *net->ops);
    net->buffers = calloc(MAX_OPS + 1, sizeof *net->buffers);
    net->tensors = calloc(MAX_TENSORS, sizeof *net->tensors);
    net->layers = calloc(2 * MAX_OPS, sizeof *net->layers); // No op gives more than two.
    builder_enter(builder, "start");
    if (builder_require(builder, net->ops && net->buffers && net->tensors && net->layers, "out of memory"))
        net->tensor_count = net->buffer_count = 1;
}

void builder_enter(Builder *builder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(builder->place, sizeof builder->place, format, arguments);
    va_end(arguments);
}

bool builder_require(Builder *builder, bool holds, const char *format, ...) {
    if (!holds && !builder->failed) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(builder->error->message, sizeof builder->error->message, format, arguments);
        va_end(arguments);
        builder->error->code = ERROR_OTHER;
        error_prefix(builder->error, "%s", builder->place);
        builder->failed = true;
    }
    return !builder->failed;
}

int builder_size(Builder *builder, const char *name, const Pb__Layer *layer, int divisor) {
    const size_t count = layer_count(layer);
    const size_t size = count / (size_t)divisor;
    builder_require(builder, count > 0, "%s is missing", name);
    builder_require(builder, count % (size_t)divisor == 0, "%s has %zu numbers, not a multiple of %d", name,
                    count, divisor);
    builder_require(builder, size <= MAX_SIZE, "%s implies %zu channels; the limit is %d", name, size,
                    MAX_SIZE);
    return builder->failed ? 1 : (int)size;
}

float *builder_data(const Builder *builder, TensorId tensor) {
    return builder->failed ? NULL : builder->net->tensors[tensor].data;
}

static size_t element_count(TensorKind kind, int outputs, int inputs) {
    return (size_t)outputs * (size_t)inputs * (kind == TENSOR_FILTER ? 9 : 1);
}

TensorId builder_zeros(Builder *builder, TensorKind kind, int outputs, int inputs) {
    Net *net = builder->net;
    if (!builder_require(builder, net->tensor_count < MAX_TENSORS, "the net has too many layers"))
        return 0;
    const size_t count = element_count(kind, outputs, inputs);
    float *data = calloc(MAX(count, 1), sizeof *data);
    net->tensors[net->tensor_count] = (Tensor){kind, outputs, inputs, count, data};
    builder_require(builder, data != NULL, "out of memory");
    return net->tensor_count++;
}

TensorId builder_tensor(Builder *builder, const char *name, const Pb__Layer *layer, TensorKind kind,
                        int outputs, int inputs) {
    const size_t count = element_count(kind, outputs, inputs);
    builder_require(builder, layer_count(layer) > 0, "%s is missing", name);
    builder_require(builder, layer_count(layer) == count, "%s has %zu numbers, but its shape needs %zu", name,
                    layer_count(layer), count);
    const TensorId tensor = builder_zeros(builder, kind, outputs, inputs);
    Error cause;
    if (!builder->failed && !layer_decode(layer, builder_data(builder, tensor), &cause))
        builder_require(builder, false, "%s: %s", name, cause.message);
    if (layer && !builder->failed) // So that a large net is never in memory twice.
        pages_discard(layer->params.data, layer->params.len);
    return tensor;
}

void builder_discard(Builder *builder, TensorId tensor) {
    if (builder->failed)
        return;
    float *data = builder->net->tensors[tensor].data;
    builder->net->tensors[tensor].data = NULL;
    builder->net->tensors[tensor].count = 0;
    builder->net->tensors[tensor].kind = TENSOR_PLAIN;
    free(data);
}

void builder_scale(Builder *builder, TensorId tensor, float factor) {
    float *data = builder_data(builder, tensor);
    for (size_t i = 0; data && i < builder->net->tensors[tensor].count; i++)
        data[i] *= factor;
}

void builder_transpose(Builder *builder, TensorId tensor, int rows, int columns, TensorKind kind) {
    if (builder->failed)
        return;
    Tensor *t = &builder->net->tensors[tensor];
    float *swapped = malloc(t->count * sizeof *swapped);
    builder_require(builder, swapped != NULL, "out of memory");
    if (!swapped)
        return;
    const int band = 16; // Rows at a time, so that whole cache lines are read and written.
    for (size_t block = 0; block < t->count; block += (size_t)rows * columns)
        for (int first = 0; first < rows; first += band)
            for (size_t column = 0; column < (size_t)columns; column++)
                for (size_t row = first; row < (size_t)MIN(first + band, rows); row++)
                    swapped[block + column * rows + row] = t->data[block + row * columns + column];
    free(t->data);
    t->data = swapped;
    t->kind = kind;
}

// Decodes one tensor of a layer. Messages call it by the layer's `stem` and the `part`, as in "conv1
// weights".
static TensorId part_of(Builder *builder, const char *stem, const char *part, const Pb__Layer *layer,
                        TensorKind kind, int outputs, int inputs) {
    char name[96];
    snprintf(name, sizeof name, "%s %s", stem, part);
    return builder_tensor(builder, name, layer, kind, outputs, inputs);
}

Affine builder_affine(Builder *builder, LayerPair layers, int inputs) {
    const int outputs = builder_size(builder, layers.name, layers.bias, 1);
    const TensorId weights =
        part_of(builder, layers.name, "weights", layers.weights, TENSOR_MATRIX, outputs, inputs);
    return (Affine){weights, part_of(builder, layers.name, "bias", layers.bias, TENSOR_PLAIN, outputs, 1),
                    outputs};
}

// A vector that the file may leave out, and that is then `fill` throughout.
static TensorId optional_vector(Builder *builder, const char *stem, const char *part, const Pb__Layer *layer,
                                int size, float fill) {
    if (layer_count(layer))
        return part_of(builder, stem, part, layer, TENSOR_PLAIN, size, 1);
    const TensorId tensor = builder_zeros(builder, TENSOR_PLAIN, size, 1);
    float *data = builder_data(builder, tensor);
    for (int i = 0; data && i < size; i++)
        data[i] = fill;
    return tensor;
}

static void fold_batch_norm(Builder *builder, const char *name, const Pb__ConvBlock *block, Affine layer) {
    const int outputs = layer.outputs;
    const TensorId means = part_of(builder, name, "bn_means", block->bn_means, TENSOR_PLAIN, outputs, 1);
    // Despite its name, bn_stddivs holds variances.
    const TensorId variances =
        part_of(builder, name, "bn_stddivs", block->bn_stddivs, TENSOR_PLAIN, outputs, 1);
    const TensorId gammas = optional_vector(builder, name, "bn_gammas", block->bn_gammas, outputs, 1);
    const TensorId betas = optional_vector(builder, name, "bn_betas", block->bn_betas, outputs, 0);
    const Tensor *t = builder->net->tensors;
    for (int o = 0; o < outputs && !builder->failed; o++) {
        const size_t row = t[layer.weights].count / outputs;
        const float gain = t[gammas].data[o] / sqrtf(t[variances].data[o] + 1e-5F);
        builder_require(builder, isfinite(gain), "%s has a negative variance", name);
        for (size_t i = 0; i < row; i++)
            t[layer.weights].data[o * row + i] *= gain;
        t[layer.bias].data[o] = gain * (t[layer.bias].data[o] - t[means].data[o]) + t[betas].data[o];
    }
    builder_discard(builder, means);
    builder_discard(builder, variances);
    builder_discard(builder, gammas);
    builder_discard(builder, betas);
}

Affine builder_convolution(Builder *builder, const char *name, const Pb__ConvBlock *block, int inputs,
                           int window) {
    static const Pb__ConvBlock missing = PB__CONV_BLOCK__INIT;
    block = block ? block : &missing;
    const bool has_norm = layer_count(block->bn_means) > 0;
    Affine layer = {.outputs = builder_size(builder, name, has_norm ? block->bn_means : block->biases, 1)};
    layer.weights = part_of(builder, name, "weights", block->weights,
                            window == 3 ? TENSOR_FILTER : TENSOR_MATRIX, layer.outputs, inputs);
    layer.bias = optional_vector(builder, name, "biases", block->biases, layer.outputs, 0);
    if (has_norm)
        fold_batch_norm(builder, name, block, layer);
    return layer;
}

static void move_into_slot(Builder *builder, TensorId whole, TensorId part, int slot) {
    const Tensor *t = builder->net->tensors;
    memcpy(t[whole].data + slot * t[part].count, t[part].data, t[part].count * sizeof(float));
    builder_discard(builder, part);
}

Affine builder_stack(Builder *builder, const Affine *parts, int count) {
    for (int i = 1; i < count; i++)
        builder_require(builder, parts[i].outputs == parts[0].outputs,
                        "its projections have %d and %d channels", parts[0].outputs, parts[i].outputs);
    Affine whole = {.outputs = count * parts[0].outputs};
    if (builder->failed)
        return whole;
    whole.weights =
        builder_zeros(builder, TENSOR_MATRIX, whole.outputs, builder->net->tensors[parts[0].weights].inputs);
    whole.bias = builder_zeros(builder, TENSOR_PLAIN, whole.outputs, 1);
    for (int i = 0; i < count && !builder->failed; i++) {
        move_into_slot(builder, whole.weights, parts[i].weights, i);
        move_into_slot(builder, whole.bias, parts[i].bias, i);
    }
    return whole;
}

Flow builder_emit(Builder *builder, NetOp op) {
    Net *net = builder->net;
    const size_t size = (size_t)op.rows * (size_t)op.outputs;
    builder_require(builder, net->op_count < MAX_OPS, "the net has too many layers");
    builder_require(builder, op.skip == 0 || builder->failed || net->buffers[op.skip].size == size,
                    "a branch of %d channels does not fit its skip connection", op.outputs);
    if (!builder->failed) {
        if (size) {
            op.out = net->buffer_count++;
            net->buffers[op.out].size = size;
        }
        net->ops[net->op_count++] = op;
    }
    return (Flow){op.out, op.rows, op.outputs};
}

void builder_name(Builder *builder, const char *block, const char *part, LayerContent content) {
    Net *net = builder->net;
    if (builder->failed)
        return;
    NetLayer *layer = &net->layers[net->layer_count++];
    *layer = (NetLayer){.op = net->op_count - 1, .content = content};
    text_append(layer->name, sizeof layer->name, "%s%s", block, part);
}

Flow builder_apply(Builder *builder, Affine layer, Flow in, Activation activation, BufferId skip) {
    const bool is_filter = !builder->failed && builder->net->tensors[layer.weights].kind == TENSOR_FILTER;
    return builder_emit(builder, (NetOp){.kind = is_filter ? OP_CONVOLUTION : OP_DENSE,
                                         .activation = activation,
                                         .rows = in.rows,
                                         .inputs = in.channels,
                                         .outputs = layer.outputs,
                                         .in = in.buffer,
                                         .skip = skip,
                                         .weights = layer.weights,
                                         .bias = layer.bias});
}

Flow builder_dense(Builder *builder, LayerPair layers, Flow in, Activation activation) {
    return builder_apply(builder, builder_affine(builder, layers, in.channels), in, activation, 0);
}

Flow builder_norm(Builder *builder, LayerPair layers, Flow in, float epsilon) {
    const TensorId gammas =
        part_of(builder, layers.name, "gammas", layers.weights, TENSOR_PLAIN, in.channels, 1);
    const TensorId betas = part_of(builder, layers.name, "betas", layers.bias, TENSOR_PLAIN, in.channels, 1);
    return builder_emit(builder, (NetOp){.kind = OP_NORM,
                                         .rows = in.rows,
                                         .inputs = in.channels,
                                         .outputs = in.channels,
                                         .in = in.buffer,
                                         .weights = gammas,
                                         .bias = betas,
                                         .epsilon = epsilon});
}
