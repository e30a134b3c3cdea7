// From a net's list of ops to an ONNX model of lc0's kind. It knows no architecture.
#pragma once

#include "net/net.h"

// Convolutions take bfloat16 from opset 22 on. Models state their opset from IR version 3 on.
enum { ONNX_MIN_OPSET = 7, ONNX_MAX_OPSET = 22, ONNX_BFLOAT16_OPSET = 22, ONNX_MIN_IR = 3, ONNX_MAX_IR = 10 };

// A zeroed one gives float32, the usual opset and names, and a free batch dimension called "batch".
typedef struct OnnxExportOptions {
    OnnxType type;      // Of the weights, the input and the outputs: float32, float16 or bfloat16.
    int opset;          // From 7 to 22. 0 is 17, or 22 for bfloat16.
    int ir_version;     // 0 follows the opset.
    int batch_size;     // 0 leaves it free.
    bool alt_mish;      // Mish from one Sigmoid, which a CPU computes sooner than Softplus and Tanh.
    bool alt_layernorm; // Layer norm from simple operators, as it always is before opset 17.
    bool wdl_logits;    // Leaves the softmax to the host, which computes it in float32.
    const char *names[ONNX_ROLE_COUNT]; // NULL is lc0's usual name, such as "/output/policy".
} OnnxExportOptions;

// The net must have ops. The model has the heads that the net was loaded with, and does not refer to the net.
// It never uses the Shape operator. Free it with onnx_model_free().
OnnxModel *onnx_export(const Net *net, OnnxExportOptions options, Error *error);
