#include "net/onnx/amend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "net/onnx/parse.h"
#include "net/onnx/writer.h"
#include "net/planes.h"

// Before this opset, Mul does not broadcast by itself.
enum { OLDEST_OPSET = 7 };

typedef struct Renaming {
    OnnxWriter *writer; // Takes the failure.
    const char *from, *to;
} Renaming;

static void rename_string(const Renaming *renaming, char **name) {
    if (!*name || strcmp(*name, renaming->from) != 0)
        return;
    free(*name);
    *name = strdup(renaming->to);
    if (!*name)
        writer_fail(renaming->writer, "out of memory");
}

static void rename_in_subgraph(const Renaming *renaming, Onnx__Graph *graph);

// Renames the tensor everywhere but among the graph's own inputs and outputs. That includes its subgraphs,
// which may read any tensor around them.
static void rename_within(const Renaming *renaming, Onnx__Graph *graph) {
    for (size_t i = 0; i < graph->n_initializers; i++)
        rename_string(renaming, &graph->initializers[i]->name);
    for (size_t i = 0; i < graph->n_intermediates; i++)
        rename_string(renaming, &graph->intermediates[i]->name);
    for (size_t i = 0; i < graph->n_nodes; i++) {
        Onnx__Node *node = graph->nodes[i];
        for (size_t j = 0; j < node->n_inputs; j++)
            rename_string(renaming, &node->inputs[j]);
        for (size_t j = 0; j < node->n_outputs; j++)
            rename_string(renaming, &node->outputs[j]);
        for (size_t j = 0; j < node->n_attributes; j++) {
            const Onnx__Attribute *attribute = node->attributes[j];
            if (attribute->graph)
                rename_in_subgraph(renaming, attribute->graph);
            for (size_t k = 0; k < attribute->n_graphs; k++)
                rename_in_subgraph(renaming, attribute->graphs[k]);
        }
    }
}

static void rename_in_subgraph(const Renaming *renaming, Onnx__Graph *graph) {
    for (size_t i = 0; i < graph->n_inputs; i++)
        rename_string(renaming, &graph->inputs[i]->name);
    for (size_t i = 0; i < graph->n_outputs; i++)
        rename_string(renaming, &graph->outputs[i]->name);
    rename_within(renaming, graph);
}

static bool needs_nodes(const OnnxModel *model, OnnxAmendments amendments, OnnxRole role) {
    if (!onnx_has(model, role))
        return false;
    if (role == ONNX_INPUT)
        return amendments.scales_clock;
    return model->ports[role].type != model->ports[ONNX_INPUT].type ||
           (role == ONNX_WDL && amendments.adds_softmax);
}

// What the old nodes call the port from now on.
static OnnxName inner_name(const OnnxWriter *writer, OnnxRole role) {
    OnnxName name;
    snprintf(name.text, sizeof name.text, "%s/port%d", writer->scope, (int)role);
    return name;
}

static void scale_clock(OnnxWriter *writer, const OnnxPort *input) {
    float factors[INPUT_PLANES];
    for (int plane = 0; plane < INPUT_PLANES; plane++)
        factors[plane] = plane == CLOCK_PLANE ? 1.0F / 99 : 1;
    const OnnxName weights = writer_floats(writer, input->type, DIMS(INPUT_PLANES, 1, 1), factors);
    const OnnxName scaled = inner_name(writer, ONNX_INPUT);
    writer_node(writer, (NodeSpec){"Mul", {input->name, weights.text}, .output = scaled.text});
}

static void finish_output(OnnxWriter *writer, OnnxModel *model, OnnxRole role, bool adds_softmax) {
    OnnxPort *port = &model->ports[role];
    OnnxName flow = inner_name(writer, role);
    if (adds_softmax)
        flow = writer_softmax(writer, flow, 1);
    if (port->type != model->ports[ONNX_INPUT].type)
        flow = writer_cast(writer, flow, model->ports[ONNX_INPUT].type);
    port->type = model->ports[ONNX_INPUT].type;
    writer_node(writer, (NodeSpec){"Identity", {flow.text}, .output = port->name});
}

static void write_graph(OnnxWriter *writer, Onnx__Graph *graph, OnnxModel *model, OnnxAmendments amendments) {
    // The count of nodes keeps these names apart from those of an earlier amendment.
    writer_enter(writer, "/amended%zu", graph->n_nodes);
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++) {
        if (!needs_nodes(model, amendments, role))
            continue;
        const char *name = model->ports[role].name;
        const OnnxName inner = inner_name(writer, role);
        rename_within(&(Renaming){writer, name, inner.text}, graph);
        if (role >= ONNX_FIRST_OUTPUT)
            onnx_find_value(graph->outputs, graph->n_outputs, name)->type->tensor->element_type =
                model->ports[ONNX_INPUT].type;
    }
    if (amendments.scales_clock)
        scale_clock(writer, &model->ports[ONNX_INPUT]);
    writer_merge(writer, graph);
    for (OnnxRole role = ONNX_FIRST_OUTPUT; role < ONNX_ROLE_COUNT; role++)
        if (needs_nodes(model, amendments, role))
            finish_output(writer, model, role, role == ONNX_WDL && amendments.adds_softmax);
}

bool onnx_amend(OnnxModel *model, OnnxAmendments amendments, Error *error) {
    bool has_work = false;
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++)
        has_work |= needs_nodes(model, amendments, role);
    if (!has_work)
        return true;
    Onnx__Model *parsed = onnx_parse_whole((Span){model->bytes, model->size}, error);
    free(model->bytes);
    model->bytes = NULL;
    if (!parsed)
        return false;
    OnnxWriter writer = {model->opset, (int)CLAMP(parsed->ir_version, 0, INT32_MAX), .error = error};
    if (model->opset < OLDEST_OPSET)
        writer_fail(&writer, "nodes can be added only to a model of opset 7 or later");
    write_graph(&writer, parsed->graph, model, amendments);
    Onnx__Model header = *parsed;
    header.graph = NULL;
    model->bytes = writer_finish(&writer, &header, &model->size);
    onnx__model__free_unpacked(parsed, NULL);
    return model->bytes != NULL;
}
