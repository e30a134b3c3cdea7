// Attention bodies: the two embeddings, and encoder layers with smolgen.
#include <math.h>
#include <string.h>

#include "net/architecture.h"
#include "net/planes.h"
#include "net/policy.h"
#include "net/tensor.h"

// The epsilon of most layer norms. The encoders of a PE_MAP body and of the policy head have a smaller one.
static const float USUAL_EPSILON = 1e-3F;

// skip + scale * layer(in), with the scale folded into the layer.
static Flow add_branch(Builder *builder, LayerPair layers, Flow in, Flow skip, float scale) {
    const Affine layer = builder_affine(builder, layers, in.channels);
    builder_scale(builder, layer.weights, scale);
    builder_scale(builder, layer.bias, scale);
    return builder_apply(builder, layer, in, ACTIVATION_NONE, skip.buffer);
}

static Flow add_ffn(Builder *builder, const char *block, const Pb__Ffn *ffn, Flow in, EncoderStyle style) {
    if (!builder_require(builder, ffn != NULL, "the FFN is missing") || !ffn)
        return in;
    const Flow hidden = builder_dense(builder, DENSE_OF(ffn, dense1), in, style.ffn_activation);
    builder_name(builder, block, ".ffn", LAYER_OUTPUT);
    return add_branch(builder, DENSE_OF(ffn, dense2), hidden, in, style.branch_scale);
}

// Smolgen computes, from the whole board, [heads, 64 * 64] terms that are added to the attention logits.
static Flow build_smolgen(Builder *builder, const Pb__Smolgen *smolgen, Flow in, int heads) {
    const Activation activation = builder->format.smolgen_activation;
    Affine compress = {.outputs = builder_size(builder, "smolgen compress", smolgen->compress, in.channels)};
    compress.weights = builder_tensor(builder, "smolgen compress", smolgen->compress, TENSOR_MATRIX,
                                      compress.outputs, in.channels);
    Flow flow = flatten(builder_apply(builder, compress, in, ACTIVATION_NONE, 0));
    flow = builder_dense(builder, (LayerPair){"smolgen dense1", smolgen->dense1_w, smolgen->dense1_b}, flow,
                         activation);
    flow = builder_norm(builder, (LayerPair){"smolgen ln1", smolgen->ln1_gammas, smolgen->ln1_betas}, flow,
                        USUAL_EPSILON);
    flow = builder_dense(builder, (LayerPair){"smolgen dense2", smolgen->dense2_w, smolgen->dense2_b}, flow,
                         activation);
    flow = builder_norm(builder, (LayerPair){"smolgen ln2", smolgen->ln2_gammas, smolgen->ln2_betas}, flow,
                        USUAL_EPSILON);

    const Pb__Layer *shared = builder->weights->smolgen_w;
    const int width = builder_size(builder, "smolgen_w", shared, SQUARES * SQUARES);
    builder_require(builder, (int64_t)width * heads == flow.channels,
                    "smolgen dense2 has %d outputs, not %d for each of %d heads", flow.channels, width,
                    heads);
    if (!builder->smolgen_weights)
        builder->smolgen_weights =
            builder_tensor(builder, "smolgen_w", shared, TENSOR_MATRIX, SQUARES * SQUARES, width);
    return builder_apply(builder, (Affine){.weights = builder->smolgen_weights, .outputs = SQUARES * SQUARES},
                         (Flow){flow.buffer, heads, width}, ACTIVATION_NONE, 0);
}

static Flow add_attention(Builder *builder, const char *block, const Pb__Mha *mha, Flow in,
                          EncoderStyle style) {
    builder_require(builder, !mha->rpe_q && !mha->rpe_k && !mha->rpe_v,
                    "relative position encodings are not supported (lc0 runs them only as ONNX)");
    builder_require(builder, style.allows_smolgen || !mha->smolgen, "smolgen is not supported here");
    Affine projections[3];
    projections[0] = builder_affine(builder, DENSE_OF(mha, q), in.channels);
    projections[1] = builder_affine(builder, DENSE_OF(mha, k), in.channels);
    projections[2] = builder_affine(builder, DENSE_OF(mha, v), in.channels);
    const int width = projections[0].outputs;
    if (!builder_require(builder, style.heads > 0 && width % style.heads == 0,
                         "%u heads do not divide %d channels", style.heads, width))
        return in;
    const int heads = (int)style.heads;
    const float scale = sqrtf((float)heads / (float)width);
    builder_scale(builder, projections[0].weights, scale);
    builder_scale(builder, projections[0].bias, scale);

    const Flow logit_bias = mha->smolgen ? build_smolgen(builder, mha->smolgen, in, heads) : (Flow){0};
    if (mha->smolgen)
        builder_name(builder, block, ".smolgen", LAYER_SQUARE_PAIRS);
    const Flow qkv = builder_apply(builder, builder_stack(builder, projections, 3), in, ACTIVATION_NONE, 0);
    const Flow mixed = builder_emit(builder, (NetOp){.kind = OP_ATTENTION,
                                                     .rows = SQUARES,
                                                     .inputs = qkv.channels,
                                                     .outputs = width,
                                                     .in = qkv.buffer,
                                                     .side = logit_bias.buffer,
                                                     .heads = heads});
    builder_name(builder, block, ".attention", LAYER_ATTENTION_MAP);
    builder_name(builder, block, ".heads", LAYER_OUTPUT);
    return add_branch(builder, DENSE_OF(mha, dense), mixed, in, style.branch_scale);
}

Flow build_encoder(Builder *builder, const char *name, const Pb__EncoderLayer *layer, Flow in,
                   EncoderStyle style) {
    if (!builder_require(builder, layer->mha != NULL, "mha is missing") || !layer->mha)
        return in;
    Flow flow = add_attention(builder, name, layer->mha, in, style);
    flow = builder_norm(builder, NORM_OF(layer, ln1), flow, style.epsilon);
    builder_name(builder, name, ".middle", LAYER_OUTPUT);
    flow = add_ffn(builder, name, layer->ffn, flow, style);
    flow = builder_norm(builder, NORM_OF(layer, ln2), flow, style.epsilon);
    builder_name(builder, name, "", LAYER_OUTPUT);
    return flow;
}

// PE_DENSE's position code, [64, P], which a layer computes from the men on the board.
static Flow build_position_code(Builder *builder) {
    const LayerPair layers = DENSE_OF(builder->weights, ip_emb_preproc);
    const int channels = builder_size(builder, layers.name, layers.bias, SQUARES);
    const Affine layer = builder_affine(builder, layers, BOARD_PLANES * SQUARES);
    builder_transpose(builder, layer.weights, layer.outputs, BOARD_PLANES * SQUARES, TENSOR_PLAIN);
    const Flow code = builder_emit(builder, (NetOp){.kind = OP_BOARD,
                                                    .rows = 1,
                                                    .inputs = BOARD_PLANES * SQUARES,
                                                    .outputs = layer.outputs,
                                                    .weights = layer.weights,
                                                    .bias = layer.bias});
    return (Flow){code.buffer, SQUARES, channels};
}

// Columns `first` onwards of the embedding's matrix, as a matrix of their own.
static TensorId slice_columns(Builder *builder, Affine embedding, int first, int count) {
    const TensorId slice = builder_zeros(builder, TENSOR_MATRIX, embedding.outputs, count);
    for (size_t row = 0; row < (size_t)embedding.outputs && !builder->failed; row++) {
        const Tensor *whole = &builder->net->tensors[embedding.weights];
        memcpy(builder_data(builder, slice) + row * count, whole->data + row * whole->inputs + first,
               count * sizeof(float));
    }
    return slice;
}

// PE_MAP's position code is a constant, so it folds into a bias for each square. `map_weights` may be none.
static TensorId bias_by_square(Builder *builder, Affine embedding, TensorId map_weights) {
    const int channels = embedding.outputs;
    const TensorId bias = builder_zeros(builder, TENSOR_PLAIN, SQUARES, channels);
    const float *weights = builder_data(builder, map_weights);
    for (int square = 0; square < SQUARES && !builder->failed; square++) {
        for (size_t c = 0; c < (size_t)channels; c++) {
            float sum = builder_data(builder, embedding.bias)[c];
            if (weights) {
                sum -= weights[c * SQUARES + square];
                for (Bitboard reached = policy_reach(square); reached;)
                    sum += weights[c * SQUARES + pop_square(&reached)];
            }
            builder_data(builder, bias)[(size_t)square * channels + c] = sum;
        }
    }
    return bias;
}

// The file has one matrix for the input planes and the position code together. It is split in two, so that
// the planes, which are mostly zero, need not be multiplied out.
static Flow build_embedding(Builder *builder) {
    const bool dense = builder->format.dense_embedding;
    const Flow code = dense ? build_position_code(builder) : (Flow){.channels = SQUARES};
    const Affine embedding =
        builder_affine(builder, DENSE_OF(builder->weights, ip_emb), INPUT_PLANES + code.channels);
    const TensorId plane_weights = slice_columns(builder, embedding, 0, INPUT_PLANES);
    const TensorId code_weights = slice_columns(builder, embedding, INPUT_PLANES, code.channels);
    builder_transpose(builder, plane_weights, embedding.outputs, INPUT_PLANES, TENSOR_PLAIN);

    NetOp op = {.kind = OP_PLANES,
                .activation = builder->format.activation,
                .rows = SQUARES,
                .inputs = INPUT_PLANES,
                .outputs = embedding.outputs,
                .weights = plane_weights,
                .bias = bias_by_square(builder, embedding, dense ? 0 : code_weights),
                .window = 1};
    if (dense) {
        const Affine from_code = {.weights = code_weights, .outputs = embedding.outputs};
        op.skip = builder_apply(builder, from_code, code, ACTIVATION_NONE, 0).buffer;
    } else {
        builder_discard(builder, code_weights);
    }
    builder_discard(builder, embedding.weights);
    builder_discard(builder, embedding.bias);
    return builder_emit(builder, op);
}

static TensorId load_gate(Builder *builder, const char *name, const Pb__Layer *layer, int channels) {
    const TensorId gate = builder_tensor(builder, name, layer, TENSOR_PLAIN, channels, SQUARES);
    builder_transpose(builder, gate, channels, SQUARES, TENSOR_PLAIN);
    return gate;
}

static Flow build_gates(Builder *builder, Flow in) {
    const Pb__Weights *weights = builder->weights;
    if (!layer_count(weights->ip_mult_gate) || !layer_count(weights->ip_add_gate))
        return in;
    const TensorId factors = load_gate(builder, "ip_mult_gate", weights->ip_mult_gate, in.channels);
    const TensorId terms = load_gate(builder, "ip_add_gate", weights->ip_add_gate, in.channels);
    return builder_emit(builder, (NetOp){.kind = OP_GATE,
                                         .rows = SQUARES,
                                         .inputs = in.channels,
                                         .outputs = in.channels,
                                         .in = in.buffer,
                                         .weights = factors,
                                         .bias = terms});
}

Flow build_attention_body(Builder *builder) {
    const Pb__Weights *weights = builder->weights;
    const bool dense = builder->format.dense_embedding;
    builder_enter(builder, "embedding");
    builder_require(builder, weights->n_encoder > 0, "no encoder follows it");
    const EncoderStyle style = {
        .heads = weights->headcount,
        .branch_scale = powf(2.0F * (float)MAX(weights->n_encoder, 1), -0.25F),
        .epsilon = dense ? USUAL_EPSILON : 1e-6F,
        .ffn_activation = builder->format.ffn_activation,
        .allows_smolgen = true,
    };

    Flow flow = build_embedding(builder);
    if (dense)
        flow = builder_norm(builder, NORM_OF(weights, ip_emb_ln), flow, USUAL_EPSILON);
    flow = build_gates(builder, flow);
    if (dense) {
        flow = add_ffn(builder, "embedding", weights->ip_emb_ffn, flow, style);
        flow = builder_norm(builder, NORM_OF(weights, ip_emb_ffn_ln), flow, USUAL_EPSILON);
    }
    builder_name(builder, "embedding", "", LAYER_OUTPUT);
    for (size_t i = 0; i < weights->n_encoder && !builder->failed; i++) {
        builder_enter(builder, "encoder %zu", i + 1);
        flow = build_encoder(builder, block_name("", i).text, weights->encoder[i], flow, style);
    }
    return flow;
}
