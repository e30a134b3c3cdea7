// A net's ops as ONNX nodes. It knows no architecture.
#pragma once

#include "net/net.h"
#include "net/onnx/writer.h"

typedef struct LayerStyle {
    bool alt_mish, alt_layernorm; // As in OnnxExportOptions.
} LayerStyle;

// Writes the nodes that lead from the model's input to each of its outputs, in the input's element type.
void onnx_write_layers(OnnxWriter *writer, const Net *net, const OnnxModel *model, LayerStyle style);
