#include "net/onnx/parse.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

// A large transformer has some thousand nodes, and no subgraph.
enum { MAX_NODES = 100000, MAX_FIELDS = 4000000, MAX_SUBGRAPH_DEPTH = 16, MAX_STRUCTURE_BYTES = 32 << 20 };

// The memory that protobuf-c may take for its structs, which are larger than the bytes that they come from.
enum { MAX_PARSED_BYTES = 8 * MAX_STRUCTURE_BYTES };

// A subgraph lies three messages below the graph around it: in an attribute of a node.
enum { MAX_GRAPH_DEPTH = 1 + 3 * MAX_SUBGRAPH_DEPTH };

enum { NODE_OP_TYPE = 4, TENSOR_RAW_DATA = 9, TENSOR_EXTERNAL_DATA = 13, TENSOR_DATA_LOCATION = 14 };

typedef struct PartCounts {
    int nodes, fields;
    size_t structure_bytes;
} PartCounts;

static bool check_is_self_contained(const ProtobufCMessageDescriptor *message, ProtoField field,
                                    Error *error) {
    const bool is_external =
        field.number == TENSOR_EXTERNAL_DATA || (field.number == TENSOR_DATA_LOCATION && field.value != 0);
    if (message == &onnx__tensor__descriptor && is_external)
        return FAIL(error, "its ONNX model keeps a tensor in an external file; save the model as one file");
    const Text payload = {(const char *)field.payload.data, (int)field.payload.size};
    if (message == &onnx__node__descriptor && field.number == NODE_OP_TYPE && field.has_length &&
        text_is(payload, "EPContext"))
        return FAIL(error, "its ONNX model has an EPContext node, which loads compiled code and may name an "
                           "external file; use the model that it was compiled from");
    return true;
}

static bool count_within_limits(PartCounts *counts, const ProtobufCFieldDescriptor *kept, ProtoField field,
                                int depth, Error *error) {
    const void *child = kept ? kept->descriptor : NULL;
    if (kept && !child)
        counts->structure_bytes += field.payload.size;
    if (child == &onnx__node__descriptor && ++counts->nodes > MAX_NODES)
        return FAIL(error, "its ONNX model has more nodes than the limit of %d", MAX_NODES);
    if (child == &onnx__graph__descriptor && depth + 1 > MAX_GRAPH_DEPTH)
        return FAIL(error, "its ONNX model nests subgraphs deeper than the limit of %d", MAX_SUBGRAPH_DEPTH);
    if (++counts->fields > MAX_FIELDS)
        return FAIL(error, "its ONNX model has more fields than the limit of %d", MAX_FIELDS);
    return counts->structure_bytes <= MAX_STRUCTURE_BYTES ||
           FAIL(error, "the names and shapes in its ONNX model take more than the limit of %d MB",
                MAX_STRUCTURE_BYTES >> 20);
}

static ProtoVerdict keep_structure(void *counts, const ProtobufCMessageDescriptor *message, ProtoField field,
                                   int depth, Error *error) {
    const bool is_data = message == &onnx__tensor__descriptor && field.number == TENSOR_RAW_DATA;
    const ProtobufCFieldDescriptor *kept =
        is_data ? NULL : protobuf_c_message_descriptor_get_field(message, field.number);
    if (!check_is_self_contained(message, field, error) ||
        !count_within_limits(counts, kept, field, depth, error))
        return PROTO_REFUSE;
    return kept ? PROTO_KEEP : PROTO_DROP;
}

static Onnx__Model *unpack(Span bytes, Error *error) {
    ProtoFailure failure;
    Onnx__Model *model = proto_unpack(&onnx__model__descriptor, bytes, MAX_PARSED_BYTES, &failure);
    if (!model) {
        proto_fail(failure, error);
        return NULL;
    }
    if (model->graph)
        return model;
    error_set(error, "its ONNX model has no graph; the file may be cut short");
    onnx__model__free_unpacked(model, NULL);
    return NULL;
}

static int compare_names(const void *first, const void *second) {
    const Onnx__Tensor *const *a = first;
    const Onnx__Tensor *const *b = second;
    return strcmp(onnx_text((*a)->name), onnx_text((*b)->name));
}

Onnx__Model *onnx_parse_structure(Span bytes, Error *error) {
    Buffer structure = {0};
    Onnx__Model *model = NULL;
    if (proto_filter(&onnx__model__descriptor, bytes, keep_structure, &(PartCounts){0}, &structure, error))
        model = unpack((Span){(uint8_t *)structure.data, structure.size}, error);
    free(structure.data);
    if (model && model->graph->n_initializers)
        qsort(model->graph->initializers, model->graph->n_initializers, sizeof(Onnx__Tensor *),
              compare_names);
    return model;
}

Onnx__Model *onnx_parse_whole(Span bytes, Error *error) {
    Onnx__Model *checked = onnx_parse_structure(bytes, error);
    if (!checked)
        return NULL;
    onnx__model__free_unpacked(checked, NULL);
    return unpack(bytes, error);
}

Onnx__Value *onnx_find_value(Onnx__Value *const *values, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(onnx_text(values[i]->name), name) == 0)
            return values[i];
    return NULL;
}

int onnx_element_type(const Onnx__Value *value) {
    return value->type && value->type->tensor ? value->type->tensor->element_type : 0;
}

bool onnx_must_be_fed(const Onnx__Graph *graph, const Onnx__Value *input) {
    const Onnx__Tensor *key = &(Onnx__Tensor){.name = input->name};
    return !graph->n_initializers ||
           !bsearch(&key, graph->initializers, graph->n_initializers, sizeof(Onnx__Tensor *), compare_names);
}
