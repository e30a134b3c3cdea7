// The parts that the architectures are built from: checked tensors, and ops.
//
// The first failure is kept, and later calls do nothing and give NULL data. So an architecture reads
// like its formulas, and tests `failed` only before it touches a tensor's data.
#pragma once

#include "net/format.h"

typedef struct Builder {
    Net *net;
    NetFormat format;
    const Pb__Weights *weights;
    TensorId smolgen_weights; // Shared by all encoders.
    char place[64];           // The part being built, for messages.
    Error *error;
    bool failed;
} Builder;

// A buffer, with the shape that it is read in.
typedef struct Flow {
    BufferId buffer;
    int rows, channels;
} Flow;

// The tensors of a dense layer or a convolution.
typedef struct Affine {
    TensorId weights, bias;
    int outputs;
} Affine;

// A layer's weights and bias as the file holds them, with the stem of their names.
typedef struct LayerPair {
    const char *name;
    const Pb__Layer *weights, *bias;
} LayerPair;

#define DENSE_OF(message, stem) ((LayerPair){#stem, (message)->stem##_w, (message)->stem##_b})
#define NORM_OF(message, stem) ((LayerPair){#stem, (message)->stem##_gammas, (message)->stem##_betas})

void builder_start(Builder *builder);
void builder_enter(Builder *builder, const char *format, ...) PRINTF_LIKE(2);

// Fails with the message unless `holds`. Returns whether the build is still sound.
bool builder_require(Builder *builder, bool holds, const char *format, ...) PRINTF_LIKE(3);

// A size that the file implies: the layer's element count over `divisor`. 1 after a failure.
int builder_size(Builder *builder, const char *name, const Pb__Layer *layer, int divisor);

float *builder_data(const Builder *builder, TensorId tensor);
TensorId builder_zeros(Builder *builder, TensorKind kind, int outputs, int inputs);

// The layer must hold exactly outputs * inputs elements (times 9 for a filter). It can be read once only.
TensorId builder_tensor(Builder *builder, const char *name, const Pb__Layer *layer, TensorKind kind,
                        int outputs, int inputs);

// Frees a tensor that only served to make others.
void builder_discard(Builder *builder, TensorId tensor);

void builder_scale(Builder *builder, TensorId tensor, float factor);

// Reads the tensor as [blocks, rows, columns], and swaps the last two. It then counts as `kind`.
void builder_transpose(Builder *builder, TensorId tensor, int rows, int columns, TensorKind kind);

// The number of outputs is the bias's length.
Affine builder_affine(Builder *builder, LayerPair layers, int inputs);

// With its batch norm folded in. `window` is 3 for a filter, or 1 for a matrix.
Affine builder_convolution(Builder *builder, const char *name, const Pb__ConvBlock *block, int inputs,
                           int window);

// One layer whose outputs are those of all the parts, side by side. They must have equal shapes.
Affine builder_stack(Builder *builder, const Affine *parts, int count);

// Appends the op, and gives it an output buffer if it has outputs.
Flow builder_emit(Builder *builder, NetOp op);

// OP_DENSE or OP_CONVOLUTION, by the kind of the weights.
Flow builder_apply(Builder *builder, Affine layer, Flow in, Activation activation, BufferId skip);

// builder_affine() and builder_apply() in one.
Flow builder_dense(Builder *builder, LayerPair layers, Flow in, Activation activation);

Flow builder_norm(Builder *builder, LayerPair layers, Flow in, float epsilon);

static inline Flow flatten(Flow flow) {
    return (Flow){flow.buffer, 1, flow.rows * flow.channels};
}
