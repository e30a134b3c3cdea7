// What a weight file's header says, after the fix-ups that older files need.
#pragma once

#include "net/net.h"
#include "weights.pb-c.h"

// The numbers of these enums are those of lc0's file format.
typedef enum { POLICY_CLASSICAL = 1, POLICY_CONVOLUTION = 2, POLICY_ATTENTION = 3 } PolicyFormat;
enum {
    NETWORK_CLASSICAL = 1,
    NETWORK_SE = 2,
    NETWORK_CLASSICAL_WITH_HEADS = 3,
    NETWORK_SE_WITH_HEADS = 4,
    NETWORK_ONNX = 5,
    NETWORK_ATTENTION = 6,
    NETWORK_ATTENTION_MULTIHEAD = 7,
    NETWORK_ATTENTION_MULTIHEAD_LEGACY = 134,
};
enum { VALUE_SCALAR = 1, VALUE_WDL = 2 };
enum { EMBEDDING_MAP = 1, EMBEDDING_DENSE = 2 };
enum { FILE_DEFAULT_ACTIVATION = 0, FILE_SELU = 6, FILE_SWISH = 7, FILE_RELU_SQUARED = 8 };

typedef struct NetFormat {
    NetTraits traits;
    bool is_tower;        // Otherwise an attention body.
    bool dense_embedding; // PE_DENSE, not PE_MAP.
    PolicyFormat policy;
    Activation activation, ffn_activation, smolgen_activation;
} NetFormat;

// Refuses whatever cannot be run. After success, file->weights is present.
bool format_read(const Pb__Net *file, NetFormat *format, Error *error);

// For a file that wraps an ONNX model: sets the input format and has_moves_left, or refuses the header.
bool format_read_wrapper(const Pb__Net *file, NetTraits *traits, Error *error);

// The header as lc0 corrects it for older files. If it says ONNX beside weights, it gets their structure.
Pb__NetworkFormat format_fixed_up_header(const Pb__Net *file);

// Whether the header names an ONNX model as the net's structure.
bool format_says_onnx(const Pb__Net *file);

// Whether it has the weights of a body. Some files that wrap an ONNX model have an empty `weights`.
bool format_has_layers(const Pb__Net *file);
