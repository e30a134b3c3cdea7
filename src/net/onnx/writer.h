// Writes an ONNX graph node by node, straight into its serialized form, and hides what differs between
// opsets.
//
// The first failure is kept, and later calls do nothing. So a caller reads like its formulas, and checks only
// the result of writer_finish().
#pragma once

#include "base/buffer.h"
#include "net/onnx/model.h"
#include "onnx.pb-c.h"

// The name of a tensor in the graph.
typedef struct OnnxName {
    char text[ONNX_NAME_SIZE];
} OnnxName;

// A shape, a list of axes, or strides.
typedef struct Dims {
    int count;
    int64_t at[ONNX_MAX_RANK];
} Dims;

#define DIMS(...) ((Dims){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})

// Floats in memory, in the order in which a tensor is to hold them. Element (i, j, ...) lies at
// start[i * strides.at[0] + j * strides.at[1] + ...], so a view can transpose, reverse or slice.
typedef struct FloatView {
    const float *start;
    Dims sizes, strides;
} FloatView;

// Zero it, and set the fields up to `error`.
typedef struct OnnxWriter {
    int opset, ir_version;
    Error *error;
    bool failed;
    Buffer bytes;   // The fields of the graph so far.
    char scope[48]; // How new names start.
    int name_count; // Within the scope.
} OnnxWriter;

// A node with one output. Its inputs end at the first NULL, and its attributes at the first without a name.
typedef struct NodeSpec {
    const char *op_type;
    const char *inputs[4];
    Onnx__Attribute attributes[3];
    const char *output; // NULL makes up a name.
} NodeSpec;

Onnx__Attribute integer_attribute(const char *name, int64_t value);
Onnx__Attribute real_attribute(const char *name, float value);

// The attribute points into `values`, which must outlive it.
Onnx__Attribute list_attribute(const char *name, Dims *values);

// Keeps the cause, unless there is an earlier one.
void writer_fail(OnnxWriter *writer, const char *cause);

// Starts the names of the next tensors with this. No two scopes of a graph may be alike.
void writer_enter(OnnxWriter *writer, const char *format, ...) PRINTF_LIKE(2);

OnnxName writer_node(OnnxWriter *writer, NodeSpec node);
OnnxName writer_unary(OnnxWriter *writer, const char *op_type, OnnxName in);
OnnxName writer_binary(OnnxWriter *writer, const char *op_type, OnnxName left, OnnxName right);

// A constant of that shape, which must have as many elements as the view. `type` is a float's.
OnnxName writer_weights(OnnxWriter *writer, OnnxType type, Dims shape, FloatView view);

// A constant from floats that lie in the tensor's order already.
OnnxName writer_floats(OnnxWriter *writer, OnnxType type, Dims shape, const float *values);

OnnxName writer_scalar(OnnxWriter *writer, OnnxType type, float value);
OnnxName writer_integers(OnnxWriter *writer, const int64_t *values, int count);

// One size of the shape may be -1, for whatever the others leave.
OnnxName writer_reshape(OnnxWriter *writer, OnnxName in, Dims shape);
OnnxName writer_transpose(OnnxWriter *writer, OnnxName in, Dims order);
OnnxName writer_slice(OnnxWriter *writer, OnnxName in, int axis, int start, int end);
OnnxName writer_cast(OnnxWriter *writer, OnnxName in, OnnxType type);

// The mean along an axis, which stays in the shape with size 1.
OnnxName writer_mean(OnnxWriter *writer, OnnxName in, int axis);

// `axis` must be the last: before opset 13 the operator flattens all axes from this one on.
OnnxName writer_softmax(OnnxWriter *writer, OnnxName in, int axis);

// Declares the model's port as an input or output of the graph.
void writer_port(OnnxWriter *writer, const OnnxModel *model, OnnxRole role);

// Adds all that `part` holds to the graph.
void writer_merge(OnnxWriter *writer, const Onnx__Graph *part);

// Gives the serialized model: `header`, which has no graph, with the writer's. free() it. NULL if anything
// failed. Either way the writer holds no memory afterwards.
uint8_t *writer_finish(OnnxWriter *writer, const Onnx__Model *header, size_t *size);
