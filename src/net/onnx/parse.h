// Parses an ONNX model within limits, and refuses one that names an external file.
#pragma once

#include "net/protobuf.h"
#include "onnx.pb-c.h"

// The model's structure: the fields of our schema, without the tensors' data. It takes little memory.
// Free it with onnx__model__free_unpacked().
Onnx__Model *onnx_parse_structure(Span bytes, Error *error);

// The whole model, with the fields that our schema lacks, so that it can be changed and written again.
Onnx__Model *onnx_parse_whole(Span bytes, Error *error);

// Protobuf-c gives NULL for a string that is absent.
static inline const char *onnx_text(const char *string) {
    return string ? string : "";
}

// NULL if none of the inputs or outputs has that name.
Onnx__Value *onnx_find_value(Onnx__Value *const *values, size_t count, const char *name);

// An OnnxType, or any other of ONNX's. 0 if the value is no tensor.
int onnx_element_type(const Onnx__Value *value);

// False for an input that has an initializer: old models list all their weights as inputs.
// The graph must come from onnx_parse_structure(), which sorts the initializers by name.
bool onnx_must_be_fed(const Onnx__Graph *graph, const Onnx__Value *input);
