// lc0's architectures, each written once, as ops.
#pragma once

#include "net/builder.h"

// Each of these builds a body, from the input planes to a buffer of [64, channels].
Flow build_tower(Builder *builder);
Flow build_attention_body(Builder *builder);

// What a weight file does not store in each encoder layer.
typedef struct EncoderStyle {
    uint32_t heads;
    float branch_scale; // Multiplies the attention and the FFN before each is added to its skip connection.
    float epsilon;      // Of the layer norms.
    Activation ffn_activation;
    bool allows_smolgen;
} EncoderStyle;

Flow build_encoder(Builder *builder, const Pb__EncoderLayer *layer, Flow in, EncoderStyle style);

void build_heads(Builder *builder, Flow body, HeadChoice choice);
