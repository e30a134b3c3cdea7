// Residual towers, with or without squeeze-excite.
#include <string.h>

#include "net/architecture.h"
#include "net/planes.h"

static Flow build_input(Builder *builder) {
    builder_enter(builder, "tower");
    const Affine filter = builder_convolution(builder, "input", builder->weights->input, INPUT_PLANES, 3);
    const int channels = filter.outputs;
    const TensorId weights = builder_zeros(builder, TENSOR_PLAIN, INPUT_PLANES * 9, channels);
    const TensorId bias = builder_zeros(builder, TENSOR_PLAIN, SQUARES, channels);
    if (!builder->failed) {
        // A filter says what a square gathers, and OP_PLANES what a square scatters: the taps reverse.
        const float *gathers = builder_data(builder, filter.weights);
        float *scatters = builder_data(builder, weights);
        for (size_t c = 0; c < (size_t)channels; c++)
            for (size_t plane = 0; plane < INPUT_PLANES; plane++)
                for (size_t tap = 0; tap < 9; tap++)
                    scatters[(plane * 9 + 8 - tap) * channels + c] =
                        gathers[(c * INPUT_PLANES + plane) * 9 + tap];
        for (size_t square = 0; square < SQUARES; square++)
            memcpy(builder_data(builder, bias) + square * channels, builder_data(builder, filter.bias),
                   channels * sizeof(float));
    }
    builder_discard(builder, filter.weights);
    builder_discard(builder, filter.bias);
    return builder_emit(builder, (NetOp){.kind = OP_PLANES,
                                         .activation = builder->format.activation,
                                         .rows = SQUARES,
                                         .inputs = INPUT_PLANES,
                                         .outputs = channels,
                                         .weights = weights,
                                         .bias = bias,
                                         .window = 3});
}

static Flow build_squeeze_excite(Builder *builder, const Pb__SeUnit *se, Flow branch, Flow skip) {
    const int channels = branch.channels;
    const Activation activation = builder->format.activation;
    Flow z = builder_emit(
        builder,
        (NetOp){.kind = OP_POOL, .rows = 1, .inputs = channels, .outputs = channels, .in = branch.buffer});
    z = builder_dense(builder, (LayerPair){"se layer 1", se->w1, se->b1}, z, activation);
    z = builder_dense(builder, (LayerPair){"se layer 2", se->w2, se->b2}, z, ACTIVATION_NONE);
    builder_require(builder, z.channels == 2 * channels, "se layer 2 has %d outputs, not %d", z.channels,
                    2 * channels);
    return builder_emit(builder, (NetOp){.kind = OP_EXCITE,
                                         .activation = activation,
                                         .rows = SQUARES,
                                         .inputs = channels,
                                         .outputs = channels,
                                         .in = branch.buffer,
                                         .side = z.buffer,
                                         .skip = skip.buffer});
}

static Flow build_block(Builder *builder, const Pb__Residual *block, Flow in) {
    const Activation activation = builder->format.activation;
    const Affine first = builder_convolution(builder, "conv1", block->conv1, in.channels, 3);
    const Flow hidden = builder_apply(builder, first, in, activation, 0);
    const Affine second = builder_convolution(builder, "conv2", block->conv2, hidden.channels, 3);
    if (!block->se)
        return builder_apply(builder, second, hidden, activation, in.buffer);
    return build_squeeze_excite(builder, block->se,
                                builder_apply(builder, second, hidden, ACTIVATION_NONE, 0), in);
}

Flow build_tower(Builder *builder) {
    const Pb__Weights *weights = builder->weights;
    Flow flow = build_input(builder);
    builder_name(builder, "embedding", "", LAYER_OUTPUT);
    builder_require(builder, weights->n_residual > 0, "it has no residual block");
    for (size_t i = 0; i < weights->n_residual && !builder->failed; i++) {
        builder_enter(builder, "residual block %zu", i + 1);
        flow = build_block(builder, weights->residual[i], flow);
        builder_name(builder, block_name("", i).text, "", LAYER_OUTPUT);
    }
    return flow;
}
