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

// Decodes a layer, which must hold exactly outputs * inputs elements (times 9 for a filter). The layer's
// memory is given back to the system, so it can be read only once.
TensorId builder_tensor(Builder *builder, const char *name, const Pb__Layer *layer, TensorKind kind,
                        int outputs, int inputs);

// Frees a tensor that only served to make others.
void builder_discard(Builder *builder, TensorId tensor);

void builder_scale(Builder *builder, TensorId tensor, float factor);

// Reads the tensor as [blocks, rows, columns], and swaps the last two. It then counts as `kind`.
void builder_transpose(Builder *builder, TensorId tensor, int rows, int columns, TensorKind kind);

// Reads a dense layer. Its number of outputs is the length of its bias.
Affine builder_affine(Builder *builder, LayerPair layers, int inputs);

// Reads a convolution, and folds its batch norm in. A `window` of 3 gives a filter, and 1 a matrix.
Affine builder_convolution(Builder *builder, const char *name, const Pb__ConvBlock *block, int inputs,
                           int window);

// One layer whose outputs are those of all the parts, side by side. They must have equal shapes.
Affine builder_stack(Builder *builder, const Affine *parts, int count);

// Appends the op, and gives it an output buffer if it has outputs.
Flow builder_emit(Builder *builder, NetOp op);

// Makes a layer of the last op, whose name is `block` followed by `part`.
void builder_name(Builder *builder, const char *block, const char *part, LayerContent content);

// Emits the layer: as OP_CONVOLUTION if its weights are a filter, and else as OP_DENSE.
Flow builder_apply(Builder *builder, Affine layer, Flow in, Activation activation, BufferId skip);

// Reads a dense layer and emits it, with no skip connection.
Flow builder_dense(Builder *builder, LayerPair layers, Flow in, Activation activation);

Flow builder_norm(Builder *builder, LayerPair layers, Flow in, float epsilon);

// Reads all rows of the buffer as one. It emits no op.
static inline Flow flatten(Flow flow) {
    return (Flow){flow.buffer, 1, flow.rows * flow.channels};
}
