// lc0's architectures, each written once, as ops.
#pragma once

#include "base/text.h"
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

// A block's name among the net's layers, such as "block0" or "policy.block0".
typedef struct BlockName {
    char text[32];
} BlockName;

static inline BlockName block_name(const char *prefix, size_t index) {
    BlockName name = {""};
    text_append(name.text, sizeof name.text, "%sblock%zu", prefix, index);
    return name;
}

Flow build_encoder(Builder *builder, const char *name, const Pb__EncoderLayer *layer, Flow in,
                   EncoderStyle style);

void build_heads(Builder *builder, Flow body, HeadChoice choice);
