// A file's header and its ONNX model as text, in the sections that lc0's describenet and converters print.
// Each function appends to `text`, as much as fits.
#pragma once

#include "net/net.h"
#include "onnx.pb-c.h"
#include "weights.pb-c.h"

void section_general(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]);
void section_format(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]);
void section_training(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]);
void section_weights(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]);

// The tensors that a weight file names.
void section_stated_interface(const Pb__OnnxModel *onnx, char text[NET_DESCRIPTION_SIZE]);

// The tensors that were found in a bare model, or given to an exported one.
void section_onnx_interface(const OnnxModel *model, char text[NET_DESCRIPTION_SIZE]);

// `structure` comes from onnx_parse_structure().
void section_onnx_model(const Onnx__Model *structure, char text[NET_DESCRIPTION_SIZE]);
