// The policy, value and moves-left heads, and the choice among a net's several.
#include <math.h>
#include <string.h>

#include "net/architecture.h"
#include "net/policy.h"
#include "net/tensor.h"

static Pb__Layer *first_present(Pb__Layer *preferred, Pb__Layer *fallback) {
    return layer_count(preferred) ? preferred : fallback;
}

// NULL if the net has no head of that name.
static const Pb__PolicyHead *policy_head_named(const Pb__PolicyHeads *heads, const char *name) {
    if (strcmp(name, "vanilla") == 0)
        return heads->vanilla;
    if (strcmp(name, "optimistic") == 0)
        return heads->optimistic_st;
    if (strcmp(name, "soft") == 0)
        return heads->soft;
    return strcmp(name, "opponent") == 0 ? heads->opponent : NULL;
}

// NULL if the net has no head of that name.
static const Pb__ValueHead *value_head_named(const Pb__ValueHeads *heads, const char *name) {
    if (strcmp(name, "winner") == 0)
        return heads->winner;
    if (strcmp(name, "q") == 0)
        return heads->q;
    return strcmp(name, "st") == 0 ? heads->st : NULL;
}

// A single-head file keeps its heads' tensors in Weights itself.
static Pb__PolicyHead choose_policy_head(Builder *builder, const char *name) {
    const Pb__Weights *w = builder->weights;
    Pb__PolicyHead single = {
        .ip2_pol_w = w->ip2_pol_w,
        .ip2_pol_b = w->ip2_pol_b,
        .ip3_pol_w = w->ip3_pol_w,
        .ip3_pol_b = w->ip3_pol_b,
        .ip4_pol_w = w->ip4_pol_w,
        .n_pol_encoder = w->n_pol_encoder,
        .pol_encoder = w->pol_encoder,
        .pol_headcount = w->pol_headcount,
        .policy1 = w->policy1,
        .policy = w->policy,
    };
    const Pb__PolicyHeads heads = w->policy_heads ? *w->policy_heads : (Pb__PolicyHeads){.vanilla = &single};
    const Pb__PolicyHead *named = policy_head_named(&heads, name);
    builder_require(builder, named != NULL, "the net has none named '%s'", name);
    Pb__PolicyHead head = named ? *named : single;
    head.ip_pol_w = first_present(head.ip_pol_w, first_present(heads.ip_pol_w, w->ip_pol_w));
    head.ip_pol_b = first_present(head.ip_pol_b, first_present(heads.ip_pol_b, w->ip_pol_b));
    return head;
}

static Pb__ValueHead choose_value_head(Builder *builder, const char *name) {
    const Pb__Weights *w = builder->weights;
    Pb__ValueHead single = {
        .ip_val_w = w->ip_val_w,
        .ip_val_b = w->ip_val_b,
        .ip1_val_w = w->ip1_val_w,
        .ip1_val_b = w->ip1_val_b,
        .ip2_val_w = w->ip2_val_w,
        .ip2_val_b = w->ip2_val_b,
        .value = w->value,
    };
    const Pb__ValueHeads heads = w->value_heads ? *w->value_heads : (Pb__ValueHeads){.winner = &single};
    const Pb__ValueHead *named = value_head_named(&heads, name);
    builder_require(builder, named != NULL, "the net has none named '%s'", name);
    return named ? *named : single;
}

static Flow convolve(Builder *builder, const char *name, const Pb__ConvBlock *block, Flow in, int window) {
    const Affine layer = builder_convolution(builder, name, block, in.channels, window);
    return builder_apply(builder, layer, in, builder->format.activation, 0);
}

// A layer over all squares at once. A tower's file orders its inputs by channel, and our buffers by square.
static Affine flattening_layer(Builder *builder, LayerPair layers, Flow in, TensorKind kind) {
    const Affine layer = builder_affine(builder, layers, SQUARES * in.channels);
    if (builder->format.is_tower)
        builder_transpose(builder, layer.weights, in.channels, SQUARES, kind);
    return layer;
}

static void emit_result(Builder *builder, OpKind kind, Flow in, Affine layer) {
    builder_emit(builder, (NetOp){.kind = kind,
                                  .rows = in.rows,
                                  .inputs = in.channels,
                                  .in = in.buffer,
                                  .weights = layer.weights,
                                  .bias = layer.bias});
}

static void build_classical_policy(Builder *builder, const Pb__PolicyHead *head, Flow body) {
    const Flow hidden = convolve(builder, "policy", head->policy, body, 1);
    const Affine layer = flattening_layer(builder, DENSE_OF(head, ip_pol), hidden, TENSOR_PLAIN);
    builder_require(builder, layer.outputs == POLICY_SIZE, "ip_pol has %d outputs, not %d", layer.outputs,
                    POLICY_SIZE);
    emit_result(builder, OP_POLICY_DENSE, flatten(hidden), layer);
}

static void build_convolution_policy(Builder *builder, const Pb__PolicyHead *head, Flow body) {
    const Flow hidden = convolve(builder, "policy1", head->policy1, body, 3);
    const Affine layer = builder_convolution(builder, "policy", head->policy, hidden.channels, 3);
    builder_require(builder, layer.outputs >= POLICY_PLANES, "policy has %d planes, fewer than %d",
                    layer.outputs, POLICY_PLANES);
    builder_transpose(builder, layer.weights, hidden.channels, 9, TENSOR_PLAIN);
    emit_result(builder, OP_POLICY_CONVOLUTION, hidden, layer);
}

static void build_attention_policy(Builder *builder, const Pb__PolicyHead *head, Flow body) {
    const NetFormat *format = &builder->format;
    Flow flow = builder_dense(builder, DENSE_OF(head, ip_pol), body,
                              format->is_tower ? ACTIVATION_SELU : format->activation);
    const EncoderStyle style = {.heads = head->pol_headcount,
                                .branch_scale = 1,
                                .epsilon = 1e-6F,
                                .ffn_activation =
                                    format->is_tower ? ACTIVATION_SELU : format->ffn_activation};
    for (size_t i = 0; i < head->n_pol_encoder && !builder->failed; i++)
        flow = build_encoder(builder, block_name("policy.", i).text, head->pol_encoder[i], flow, style);

    Affine projections[2];
    projections[0] = builder_affine(builder, DENSE_OF(head, ip2_pol), flow.channels);
    projections[1] = builder_affine(builder, DENSE_OF(head, ip3_pol), flow.channels);
    const int width = projections[0].outputs;
    builder_scale(builder, projections[0].weights, 1 / sqrtf((float)width));
    builder_scale(builder, projections[0].bias, 1 / sqrtf((float)width));
    flow = builder_apply(builder, builder_stack(builder, projections, 2), flow, ACTIVATION_NONE, 0);
    const TensorId promotions = builder_tensor(builder, "ip4_pol_w", head->ip4_pol_w, TENSOR_PLAIN, 4, width);
    emit_result(builder, OP_POLICY_ATTENTION, flow, (Affine){.weights = promotions});
}

// A value or moves-left head. It has three layers: one for each square, which is `convolution` on a tower and
// `by_square` on an attention body; `hidden`, over all squares; and `last`.
typedef struct ScalarHead {
    const Pb__ConvBlock *convolution;
    LayerPair by_square, hidden, last;
    int outputs;
    Activation last_activation;
    OpKind result;
} ScalarHead;

static Flow build_hidden_layers(Builder *builder, ScalarHead head, Flow body) {
    const Activation activation = builder->format.activation;
    Flow flow;
    if (builder->format.is_tower)
        flow = convolve(builder, "its convolution", head.convolution, body, 1);
    else
        flow = builder_dense(builder, head.by_square, body, activation);
    return builder_apply(builder, flattening_layer(builder, head.hidden, flow, TENSOR_MATRIX), flatten(flow),
                         activation, 0);
}

static void build_last_layer(Builder *builder, ScalarHead head, Flow hidden) {
    const Flow flow = builder_dense(builder, head.last, hidden, head.last_activation);
    builder_require(builder, flow.channels == head.outputs, "%s has %d outputs, not %d", head.last.name,
                    flow.channels, head.outputs);
    if (head.result == OP_VALUE)
        builder_name(builder, "value", ".logits", LAYER_OUTPUT);
    emit_result(builder, head.result, flow, (Affine){0});
}

static ScalarHead value_layers(const Builder *builder, const Pb__ValueHead *value) {
    return (ScalarHead){value->value,
                        DENSE_OF(value, ip_val),
                        DENSE_OF(value, ip1_val),
                        DENSE_OF(value, ip2_val),
                        builder->net->traits.has_wdl ? 3 : 1,
                        ACTIVATION_NONE,
                        OP_VALUE};
}

// The error head reads the hidden layer of a value head. If the chosen value head has no error head, that of
// the short-term value head is used.
static void build_error_head(Builder *builder, Pb__ValueHead value, Flow hidden, Flow body) {
    const Pb__ValueHeads *heads = builder->weights->value_heads;
    builder_enter(builder, "error head");
    if (!layer_count(value.ip_val_err_w) && heads && heads->st && layer_count(heads->st->ip_val_err_w)) {
        value = *heads->st;
        hidden = build_hidden_layers(builder, value_layers(builder, &value), body);
    }
    builder_require(builder, layer_count(value.ip_val_err_w) > 0, "the net has none");
    build_last_layer(builder,
                     (ScalarHead){.last = DENSE_OF(&value, ip_val_err),
                                  .outputs = 1,
                                  .last_activation = ACTIVATION_SIGMOID,
                                  .result = OP_ERROR},
                     hidden);
}

void build_heads(Builder *builder, Flow body, HeadChoice choice) {
    const NetTraits *traits = &builder->net->traits;
    builder_enter(builder, "policy head");
    const Pb__PolicyHead policy = choose_policy_head(builder, choice.policy ? choice.policy : "vanilla");
    if (builder->format.policy == POLICY_CLASSICAL)
        build_classical_policy(builder, &policy, body);
    else if (builder->format.policy == POLICY_CONVOLUTION)
        build_convolution_policy(builder, &policy, body);
    else
        build_attention_policy(builder, &policy, body);

    builder_enter(builder, "value head");
    const Pb__ValueHead value = choose_value_head(builder, choice.value ? choice.value : "winner");
    const Flow hidden = build_hidden_layers(builder, value_layers(builder, &value), body);
    builder_name(builder, "value", ".hidden", LAYER_OUTPUT);
    build_last_layer(builder, value_layers(builder, &value), hidden);
    if (choice.with_error)
        build_error_head(builder, value, hidden, body);

    if (!traits->has_moves_left)
        return;
    const Pb__Weights *w = builder->weights;
    builder_enter(builder, "moves-left head");
    const ScalarHead length = {
        w->moves_left,   DENSE_OF(w, ip_mov), DENSE_OF(w, ip1_mov), DENSE_OF(w, ip2_mov), 1,
        ACTIVATION_RELU, OP_MOVES_LEFT};
    build_last_layer(builder, length, build_hidden_layers(builder, length, body));
}
