// lc0's architectures, each written once, as ops.
#pragma once

#include "net/builder.h"

// Both give [64, channels].
Flow build_tower(Builder *builder);
Flow build_attention_body(Builder *builder);

typedef struct EncoderStyle {
    uint32_t heads;
    float branch_scale, epsilon;
    Activation ffn_activation;
    bool allows_smolgen;
} EncoderStyle;

Flow build_encoder(Builder *builder, const Pb__EncoderLayer *layer, Flow in, EncoderStyle style);

void build_heads(Builder *builder, Flow body, HeadChoice choice);
