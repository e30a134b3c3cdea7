// Finds which inputs and outputs of an ONNX model are which, and checks their shapes and types.
#pragma once

#include "base/error.h"
#include "net/onnx/model.h"
#include "onnx.pb-c.h"
#include "weights.pb-c.h"

// Fills all of `model` but its bytes and hash. `structure` comes from onnx_parse_structure(). `names` is what
// the weight file around the model says, or NULL for a bare model, whose shapes and names must then tell.
bool onnx_find_ports(const Onnx__Model *structure, const Pb__OnnxModel *names, OnnxModel *model,
                     Error *error);

// What lc0's converter calls the tensor, such as "/output/policy". NULL for a role that only Ceres has.
const char *onnx_usual_name(OnnxRole role);

// The port's usual rank, shape and size. It has no name or type.
OnnxPort onnx_usual_port(OnnxKind kind, OnnxRole role);
