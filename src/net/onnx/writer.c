#include "net/onnx/writer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/half.h"
#include "net/protobuf.h"

enum { ATTRIBUTE_REAL = 1, ATTRIBUTE_INTEGER = 2, ATTRIBUTE_INTEGERS = 7 };
enum { MODEL_GRAPH_FIELD = 7 };

// Before this IR version, each constant must also be listed as an input.
enum { IR_WITH_PLAIN_CONSTANTS = 4 };

// From these opsets on, the operators take as inputs what were attributes before.
enum { OPSET_WITH_SLICE_INPUTS = 10, OPSET_WITH_MEAN_INPUTS = 18 };

static const float LARGEST_HALF = 65504;

Onnx__Attribute integer_attribute(const char *name, int64_t value) {
    return (Onnx__Attribute){PROTOBUF_C_MESSAGE_INIT(&onnx__attribute__descriptor),
                             .name = (char *)name,
                             .has_integer = true,
                             .integer = value,
                             .has_type = true,
                             .type = ATTRIBUTE_INTEGER};
}

Onnx__Attribute real_attribute(const char *name, float value) {
    return (Onnx__Attribute){PROTOBUF_C_MESSAGE_INIT(&onnx__attribute__descriptor),
                             .name = (char *)name,
                             .has_real = true,
                             .real = value,
                             .has_type = true,
                             .type = ATTRIBUTE_REAL};
}

Onnx__Attribute list_attribute(const char *name, Dims *values) {
    return (Onnx__Attribute){PROTOBUF_C_MESSAGE_INIT(&onnx__attribute__descriptor),
                             .name = (char *)name,
                             .n_integers = (size_t)values->count,
                             .integers = values->at,
                             .has_type = true,
                             .type = ATTRIBUTE_INTEGERS};
}

void writer_fail(OnnxWriter *writer, const char *cause) {
    if (!writer->failed)
        error_set(writer->error, "%s", cause);
    writer->failed = true;
}

static void append(OnnxWriter *writer, const void *data, size_t size) {
    if (writer->bytes.size + size > MAX_ONNX_FILE_BYTES)
        writer_fail(writer, "the ONNX model would be larger than the 2 GB that its format allows");
    if (!writer->failed && !buffer_append(&writer->bytes, data, size, writer->error))
        writer->failed = true;
}

typedef struct Sink {
    ProtobufCBuffer base;
    OnnxWriter *writer;
} Sink;

static void append_to_sink(ProtobufCBuffer *sink, size_t size, const uint8_t *data) {
    if (size)
        append(((Sink *)sink)->writer, data, size);
}

// In protobuf, two messages one after the other read as one that has the fields of both.
void writer_merge(OnnxWriter *writer, const Onnx__Graph *part) {
    if (!writer->failed)
        onnx__graph__pack_to_buffer(part, &(Sink){{append_to_sink}, writer}.base);
}

void writer_enter(OnnxWriter *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(writer->scope, sizeof writer->scope, format, arguments);
    va_end(arguments);
    writer->name_count = 0;
}

static OnnxName new_name(OnnxWriter *writer, const char *what) {
    OnnxName name;
    snprintf(name.text, sizeof name.text, "%s/%s%d", writer->scope, what, writer->name_count++);
    return name;
}

OnnxName writer_node(OnnxWriter *writer, NodeSpec node) {
    OnnxName name = new_name(writer, node.op_type);
    OnnxName output = name;
    if (node.output)
        snprintf(output.text, sizeof output.text, "%s", node.output);
    Onnx__Attribute *attributes[] = {&node.attributes[0], &node.attributes[1], &node.attributes[2]};
    Onnx__Node message = {PROTOBUF_C_MESSAGE_INIT(&onnx__node__descriptor),
                          .inputs = (char **)node.inputs,
                          .n_outputs = 1,
                          .outputs = &(char *){output.text},
                          .name = name.text,
                          .op_type = (char *)node.op_type,
                          .attributes = attributes};
    while (message.n_inputs < COUNT_OF(node.inputs) && node.inputs[message.n_inputs])
        message.n_inputs++;
    while (message.n_attributes < COUNT_OF(attributes) && attributes[message.n_attributes]->name)
        message.n_attributes++;
    Onnx__Graph part = ONNX__GRAPH__INIT;
    part.n_nodes = 1;
    part.nodes = &(Onnx__Node *){&message};
    writer_merge(writer, &part);
    return output;
}

OnnxName writer_unary(OnnxWriter *writer, const char *op_type, OnnxName in) {
    return writer_node(writer, (NodeSpec){op_type, .inputs = {in.text}});
}

OnnxName writer_binary(OnnxWriter *writer, const char *op_type, OnnxName left, OnnxName right) {
    return writer_node(writer, (NodeSpec){op_type, .inputs = {left.text, right.text}});
}

// Declares an input or output of the graph. A size of 0 stands for the free dimension `batch_name`.
static void declare(OnnxWriter *writer, const char *name, OnnxType type, Dims shape, const char *batch_name,
                    bool is_output) {
    Onnx__Dimension sizes[ONNX_MAX_RANK];
    Onnx__Dimension *pointers[ONNX_MAX_RANK];
    for (int i = 0; i < shape.count; i++) {
        sizes[i] = (Onnx__Dimension){PROTOBUF_C_MESSAGE_INIT(&onnx__dimension__descriptor),
                                     .has_size = shape.at[i] > 0, .size = shape.at[i],
                                     .name = shape.at[i] > 0 ? NULL : (char *)batch_name};
        pointers[i] = &sizes[i];
    }
    Onnx__Shape dims = {PROTOBUF_C_MESSAGE_INIT(&onnx__shape__descriptor), (size_t)shape.count, pointers};
    Onnx__TensorType tensor = {PROTOBUF_C_MESSAGE_INIT(&onnx__tensor_type__descriptor), true, type, &dims};
    Onnx__Type kind = {PROTOBUF_C_MESSAGE_INIT(&onnx__type__descriptor), &tensor};
    Onnx__Value value = {PROTOBUF_C_MESSAGE_INIT(&onnx__value__descriptor), (char *)name, &kind, NULL};
    Onnx__Graph part = ONNX__GRAPH__INIT;
    part.inputs = part.outputs = &(Onnx__Value *){&value};
    part.n_inputs = !is_output;
    part.n_outputs = is_output;
    writer_merge(writer, &part);
}

void writer_port(OnnxWriter *writer, const OnnxModel *model, OnnxRole role) {
    const OnnxPort *port = &model->ports[role];
    Dims shape = {.count = port->rank};
    memcpy(shape.at, port->shape, sizeof shape.at);
    shape.at[0] = model->batch_size;
    declare(writer, port->name, port->type, shape, model->batch_name, role >= ONNX_FIRST_OUTPUT);
}

static size_t element_count(Dims shape) {
    size_t count = 1;
    for (int i = 0; i < shape.count; i++)
        count *= (size_t)shape.at[i];
    return count;
}

static OnnxName add_constant(OnnxWriter *writer, OnnxType type, Dims shape, const void *data) {
    OnnxName name = new_name(writer, type == ONNX_INT64 ? "indices" : "weights");
    Onnx__Tensor tensor = {PROTOBUF_C_MESSAGE_INIT(&onnx__tensor__descriptor),
                           .n_dims = (size_t)shape.count,
                           .dims = shape.at,
                           .has_data_type = true,
                           .data_type = type,
                           .name = name.text,
                           .has_raw_data = true,
                           .raw_data = {element_count(shape) * onnx_type_size(type), (uint8_t *)data}};
    Onnx__Graph part = ONNX__GRAPH__INIT;
    part.n_initializers = 1;
    part.initializers = &(Onnx__Tensor *){&tensor};
    writer_merge(writer, &part);
    if (writer->ir_version < IR_WITH_PLAIN_CONSTANTS)
        declare(writer, name.text, type, shape, NULL, false);
    return name;
}

// A row runs along the view's last axis.
static const float *start_of_row(const FloatView *view, size_t row) {
    const float *start = view->start;
    for (int axis = view->sizes.count - 2; axis >= 0; axis--) {
        start += (int64_t)(row % (size_t)view->sizes.at[axis]) * view->strides.at[axis];
        row /= (size_t)view->sizes.at[axis];
    }
    return start;
}

// False if a number does not fit the type.
static bool encode(const FloatView *view, OnnxType type, void *out) {
    const size_t count = element_count(view->sizes);
    const int64_t length = view->sizes.at[view->sizes.count - 1];
    const int64_t stride = view->strides.at[view->sizes.count - 1];
    for (size_t row = 0, index = 0; index < count; row++) {
        const float *start = start_of_row(view, row);
        for (int64_t i = 0; i < length; i++, index++) {
            const float value = start[i * stride];
            if (type == ONNX_FLOAT32)
                ((float *)out)[index] = value;
            else if (type == ONNX_BFLOAT16)
                ((uint16_t *)out)[index] = bfloat_from_float(value);
            else if (fabsf(value) <= LARGEST_HALF)
                ((uint16_t *)out)[index] = half_from_float(value);
            else
                return false;
        }
    }
    return true;
}

OnnxName writer_weights(OnnxWriter *writer, OnnxType type, Dims shape, FloatView view) {
    assert(element_count(shape) == element_count(view.sizes));
    void *data = writer->failed ? NULL : malloc(element_count(shape) * onnx_type_size(type));
    if (!data)
        writer_fail(writer, "out of memory");
    else if (!encode(&view, type, data))
        writer_fail(writer, "the net has a weight that is too large for float16; use float32");
    const OnnxName name = add_constant(writer, type, shape, data);
    free(data);
    return name;
}

OnnxName writer_floats(OnnxWriter *writer, OnnxType type, Dims shape, const float *values) {
    return writer_weights(writer, type, shape,
                          (FloatView){values, DIMS((int64_t)element_count(shape)), DIMS(1)});
}

OnnxName writer_scalar(OnnxWriter *writer, OnnxType type, float value) {
    return writer_floats(writer, type, (Dims){0}, &value);
}

OnnxName writer_integers(OnnxWriter *writer, const int64_t *values, int count) {
    return add_constant(writer, ONNX_INT64, DIMS(count), values);
}

OnnxName writer_reshape(OnnxWriter *writer, OnnxName in, Dims shape) {
    return writer_binary(writer, "Reshape", in, writer_integers(writer, shape.at, shape.count));
}

OnnxName writer_transpose(OnnxWriter *writer, OnnxName in, Dims order) {
    return writer_node(writer,
                       (NodeSpec){"Transpose", {in.text}, .attributes = {list_attribute("perm", &order)}});
}

OnnxName writer_slice(OnnxWriter *writer, OnnxName in, int axis, int start, int end) {
    if (writer->opset < OPSET_WITH_SLICE_INPUTS)
        return writer_node(writer, (NodeSpec){"Slice",
                                              {in.text},
                                              .attributes = {list_attribute("starts", &DIMS(start)),
                                                             list_attribute("ends", &DIMS(end)),
                                                             list_attribute("axes", &DIMS(axis))}});
    const OnnxName starts = writer_integers(writer, &(int64_t){start}, 1);
    const OnnxName ends = writer_integers(writer, &(int64_t){end}, 1);
    const OnnxName axes = writer_integers(writer, &(int64_t){axis}, 1);
    return writer_node(writer, (NodeSpec){"Slice", .inputs = {in.text, starts.text, ends.text, axes.text}});
}

OnnxName writer_cast(OnnxWriter *writer, OnnxName in, OnnxType type) {
    return writer_node(writer, (NodeSpec){"Cast", {in.text}, .attributes = {integer_attribute("to", type)}});
}

OnnxName writer_mean(OnnxWriter *writer, OnnxName in, int axis) {
    if (writer->opset >= OPSET_WITH_MEAN_INPUTS)
        return writer_binary(writer, "ReduceMean", in, writer_integers(writer, &(int64_t){axis}, 1));
    return writer_node(
        writer, (NodeSpec){"ReduceMean", {in.text}, .attributes = {list_attribute("axes", &DIMS(axis))}});
}

OnnxName writer_softmax(OnnxWriter *writer, OnnxName in, int axis) {
    return writer_node(writer,
                       (NodeSpec){"Softmax", {in.text}, .attributes = {integer_attribute("axis", axis)}});
}

// The header must come first, since a model is known by its first field. Its size depends on the graph's.
uint8_t *writer_finish(OnnxWriter *writer, const Onnx__Model *header, size_t *size) {
    const size_t graph_size = writer->bytes.size;
    uint8_t key[PROTO_HEADER_SIZE];
    const size_t key_size = proto_write_header(key, MODEL_GRAPH_FIELD, graph_size);
    const size_t header_size = onnx__model__get_packed_size(header);
    *size = header_size + key_size + graph_size;
    uint8_t *model = writer->failed ? NULL : realloc(writer->bytes.data, *size);
    if (model) {
        memmove(model + header_size + key_size, model, graph_size);
        memcpy(model + onnx__model__pack(header, model), key, key_size);
    } else {
        writer_fail(writer, "out of memory");
        free(writer->bytes.data);
    }
    writer->bytes = (Buffer){0};
    return model;
}
