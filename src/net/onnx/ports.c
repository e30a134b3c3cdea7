#include "net/onnx/ports.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "net/ceres.h"
#include "net/onnx/parse.h"
#include "net/policy.h"

enum { MAX_CERES_STATE = 1024, MAX_FIXED_BATCH = 2048, SHAPE_TEXT_SIZE = 128 };

static const struct {
    const char *title;      // For messages.
    const char *lc0_name;   // NULL if lc0 has no such tensor.
    const char *ceres_name; // NULL if Ceres has no such output.
    const char *word;       // What other exporters' names for it contain.
    int size;
} ROLES[ONNX_ROLE_COUNT] = {
    [ONNX_INPUT] = {"input", "/input/planes", NULL, NULL, 0},
    [ONNX_PRIOR_STATE] = {"second input", NULL, NULL, NULL, 0},
    [ONNX_POLICY] = {"policy output", "/output/policy", "policy", "policy", POLICY_SIZE},
    [ONNX_WDL] = {"WDL output", "/output/wdl", "value", "wdl", 3},
    [ONNX_SECOND_WDL] = {"second WDL output", NULL, "value2", NULL, 3},
    [ONNX_VALUE] = {"value output", "/output/value", NULL, "value", 1},
    [ONNX_MOVES_LEFT] = {"moves-left output", "/output/mlh", "mlh", "mlh", 1},
    [ONNX_ERROR] = {"error output", "/output/error", "unc", NULL, 1},
};

const char *onnx_usual_name(OnnxRole role) {
    return ROLES[role].lc0_name;
}

OnnxPort onnx_usual_port(OnnxKind kind, OnnxRole role) {
    if (role >= ONNX_FIRST_OUTPUT)
        return (OnnxPort){.rank = 2, .shape = {0, ROLES[role].size}, .size = ROLES[role].size};
    if (kind == ONNX_KIND_LC0)
        return (OnnxPort){.rank = 4, .shape = {0, INPUT_PLANES, 8, 8}, .size = INPUT_PLANES * SQUARES};
    return (OnnxPort){.rank = 3, .shape = {0, SQUARES, CERES_COLUMNS}, .size = CERES_INPUT_SIZE};
}

// NULL if the model does not state the shape.
static const Onnx__Shape *shape_of(const Onnx__Value *value) {
    return value->type && value->type->tensor ? value->type->tensor->shape : NULL;
}

// Whether the stated shape is the port's, whatever the batch. With `allows_gaps`, what is not stated fits.
static bool has_shape(const Onnx__Value *value, const OnnxPort *port, bool allows_gaps) {
    const Onnx__Shape *shape = shape_of(value);
    if (!shape)
        return allows_gaps;
    if (shape->n_dims != (size_t)port->rank)
        return false;
    for (int i = 1; i < port->rank; i++) {
        const int64_t size = shape->dims[i]->size;
        if (size != port->shape[i] && !(allows_gaps && size <= 0))
            return false;
    }
    return true;
}

// Some exporters give an output of one number the shape [N], not [N, 1]. The port then gets that shape.
static bool fit_shape(const Onnx__Value *value, OnnxPort *port, bool allows_gaps) {
    if (port->size == 1 && shape_of(value) && shape_of(value)->n_dims == 1)
        *port = (OnnxPort){.rank = 1, .size = 1};
    return has_shape(value, port, allows_gaps);
}

static const char *format_stated_shape(const Onnx__Value *value, char text[SHAPE_TEXT_SIZE]) {
    const Onnx__Shape *shape = shape_of(value);
    if (!shape)
        return "unstated";
    text_copy(text_of("["), text, SHAPE_TEXT_SIZE);
    for (size_t i = 0; i < MIN(shape->n_dims, 8); i++) {
        text_append(text, SHAPE_TEXT_SIZE, "%s", i ? ", " : "");
        if (shape->dims[i]->size > 0)
            text_append(text, SHAPE_TEXT_SIZE, "%" PRId64, shape->dims[i]->size);
        else
            text_append(text, SHAPE_TEXT_SIZE, "%s", i ? "?" : "N");
    }
    text_append(text, SHAPE_TEXT_SIZE, "]");
    return text;
}

static bool check_shape(const Onnx__Value *value, OnnxRole role, OnnxPort *port, Error *error) {
    char stated[SHAPE_TEXT_SIZE];
    char needed[SHAPE_TEXT_SIZE] = "";
    if (fit_shape(value, port, true))
        return true;
    for (int i = 1; i < port->rank; i++)
        text_append(needed, sizeof needed, ", %" PRId64, port->shape[i]);
    return FAIL(error, "its %s '%.200s' has the shape %s, not [N%s]", ROLES[role].title, value->name,
                format_stated_shape(value, stated), needed);
}

// Each Ceres net chooses how many numbers of state it takes for a square, and some take none.
static bool size_state(const Onnx__Value *value, OnnxPort *port, Error *error) {
    const Onnx__Shape *shape = shape_of(value);
    const Onnx__Dimension *last = shape && shape->n_dims == 3 ? shape->dims[2] : NULL;
    if (!last || !last->has_size || last->size < 0 || last->size > MAX_CERES_STATE)
        return FAIL(error, "its input '%s' does not have the shape [N, 64, S] with S up to %d", value->name,
                    MAX_CERES_STATE);
    port->shape[2] = last->size;
    port->size = SQUARES * (int)last->size;
    return true;
}

static bool set_port(OnnxModel *model, OnnxRole role, const Onnx__Value *value, Error *error) {
    OnnxPort *port = &model->ports[role];
    const Text name = text_of(onnx_text(value->name));
    if (!name.length || name.length >= ONNX_NAME_SIZE)
        return FAIL(error, "the name of its %s has %d bytes, not 1 to %d", ROLES[role].title, name.length,
                    ONNX_NAME_SIZE - 1);
    *port = onnx_usual_port(model->kind, role);
    if (role == ONNX_PRIOR_STATE && !size_state(value, port, error))
        return false;
    if (!check_shape(value, role, port, error))
        return false;
    const int type = onnx_element_type(value);
    const bool is_real = type == ONNX_FLOAT32 || type == ONNX_FLOAT16 || type == ONNX_BFLOAT16;
    if (!is_real && !(type == ONNX_UINT8 && role == ONNX_INPUT && model->kind == ONNX_KIND_CERES))
        return FAIL(error, "its %s '%s' has ONNX's element type %d, not float32, float16 or bfloat16",
                    ROLES[role].title, value->name, type);
    port->type = (OnnxType)type;
    return text_copy(name, port->name, sizeof port->name);
}

// A role without a name stays empty.
static bool set_named_port(const Onnx__Graph *graph, OnnxModel *model, OnnxRole role, const char *name,
                           Error *error) {
    if (!name || !*name)
        return true;
    const Onnx__Value *value;
    if (role < ONNX_FIRST_OUTPUT)
        value = onnx_find_value(graph->inputs, graph->n_inputs, name);
    else
        value = onnx_find_value(graph->outputs, graph->n_outputs, name);
    if (!value)
        return FAIL(error, "it names '%.200s' as its %s, which its ONNX model does not have", name,
                    ROLES[role].title);
    return set_port(model, role, value, error);
}

static bool find_wrapped_ports(const Onnx__Graph *graph, const Pb__OnnxModel *names, OnnxModel *model,
                               Error *error) {
    return set_named_port(graph, model, ONNX_INPUT, names->input_planes, error) &&
           set_named_port(graph, model, ONNX_POLICY, names->output_policy, error) &&
           set_named_port(graph, model, ONNX_WDL, names->output_wdl, error) &&
           (onnx_has(model, ONNX_WDL) ||
            set_named_port(graph, model, ONNX_VALUE, names->output_value, error)) &&
           set_named_port(graph, model, ONNX_MOVES_LEFT, names->output_mlh, error);
}

static const Onnx__Value *input_shaped_as(const Onnx__Graph *graph, OnnxKind kind) {
    const OnnxPort port = onnx_usual_port(kind, ONNX_INPUT);
    for (size_t i = 0; i < graph->n_inputs; i++)
        if (has_shape(graph->inputs[i], &port, false) && onnx_must_be_fed(graph, graph->inputs[i]))
            return graph->inputs[i];
    return NULL;
}

static bool find_ceres_ports(const Onnx__Graph *graph, OnnxModel *model, Error *error) {
    model->has_wdl_logits = true;
    // PyTorch adds a suffix to the input's name, since an output has the same.
    for (size_t i = 0; i < graph->n_inputs; i++) {
        Text name = text_of(onnx_text(graph->inputs[i]->name));
        if (text_strip_prefix(&name, "prior_state") &&
            !set_port(model, ONNX_PRIOR_STATE, graph->inputs[i], error))
            return false;
    }
    for (OnnxRole role = ONNX_FIRST_OUTPUT; role < ONNX_ROLE_COUNT; role++) {
        const char *name = ROLES[role].ceres_name;
        if (role == ONNX_WDL && onnx_find_value(graph->outputs, graph->n_outputs, "value3"))
            name = "value3"; // Ceres prefers it.
        const Onnx__Value *output = name ? onnx_find_value(graph->outputs, graph->n_outputs, name) : NULL;
        if (name && !output && (role == ONNX_POLICY || role == ONNX_WDL))
            return FAIL(error, "it has the input of a Ceres net, but no output named '%s'", name);
        if (output && !set_port(model, role, output, error))
            return false;
    }
    return true;
}

// The only output that has the role's shape, and `word` in its name. NULL if there are none, or several.
static const Onnx__Value *only_output(const Onnx__Graph *graph, OnnxRole role, const char *word) {
    const Onnx__Value *found = NULL;
    for (size_t i = 0; i < graph->n_outputs; i++) {
        const Onnx__Value *output = graph->outputs[i];
        OnnxPort port = onnx_usual_port(ONNX_KIND_LC0, role);
        if (!fit_shape(output, &port, false) ||
            (word && !text_contains_any_case(text_of(onnx_text(output->name)), text_of(word))))
            continue;
        if (found)
            return NULL;
        found = output;
    }
    return found;
}

// Finds a bare model's output by lc0's name, else by a telling word, else by the shape alone. Many heads give
// one number, so that shape tells nothing.
static bool guess_output(const Onnx__Graph *graph, OnnxModel *model, OnnxRole role, Error *error) {
    const Onnx__Value *output = onnx_find_value(graph->outputs, graph->n_outputs, ROLES[role].lc0_name);
    if (!output)
        output = only_output(graph, role, ROLES[role].word);
    if (!output && ROLES[role].size > 1)
        output = only_output(graph, role, NULL);
    return !output || set_port(model, role, output, error);
}

// The node that computes the tensor, past those that only pass it on. NULL if there is none.
static const Onnx__Node *source_of(const Onnx__Graph *graph, const char *tensor) {
    for (size_t i = graph->n_nodes; i-- > 0;) { // A node comes after those that it reads from.
        const Onnx__Node *node = graph->nodes[i];
        const Text type = text_of(onnx_text(node->op_type));
        if (!node->n_outputs || strcmp(node->outputs[0], tensor) != 0)
            continue;
        if (!node->n_inputs || !(text_is(type, "Cast") || text_is(type, "Identity")))
            return node;
        tensor = node->inputs[0];
    }
    return NULL;
}

static bool is_product(const Onnx__Node *node) {
    const Text type = text_of(node ? onnx_text(node->op_type) : "");
    return text_is(type, "Gemm") || text_is(type, "MatMul");
}

// What comes straight from a dense layer cannot be probabilities. Trainers often export their value head so.
static bool is_logits(const Onnx__Graph *graph, const char *tensor) {
    const Onnx__Node *node = source_of(graph, tensor);
    if (node && node->n_inputs == 2 && text_is(text_of(onnx_text(node->op_type)), "Add"))
        return is_product(source_of(graph, node->inputs[0])) || is_product(source_of(graph, node->inputs[1]));
    return is_product(node);
}

static bool find_lc0_ports(const Onnx__Graph *graph, OnnxModel *model, Error *error) {
    if (!guess_output(graph, model, ONNX_POLICY, error) || !guess_output(graph, model, ONNX_WDL, error) ||
        !guess_output(graph, model, ONNX_MOVES_LEFT, error))
        return false;
    if (!onnx_has(model, ONNX_WDL))
        return guess_output(graph, model, ONNX_VALUE, error);
    model->has_wdl_logits = is_logits(graph, model->ports[ONNX_WDL].name);
    return true;
}

static bool find_bare_ports(const Onnx__Graph *graph, OnnxModel *model, Error *error) {
    const Onnx__Value *planes = input_shaped_as(graph, ONNX_KIND_LC0);
    if (planes)
        return set_port(model, ONNX_INPUT, planes, error) && find_lc0_ports(graph, model, error);
    const Onnx__Value *squares = input_shaped_as(graph, ONNX_KIND_CERES);
    model->kind = ONNX_KIND_CERES;
    if (squares)
        return set_port(model, ONNX_INPUT, squares, error) && find_ceres_ports(graph, model, error);
    char shape[SHAPE_TEXT_SIZE];
    return FAIL(error,
                "the shape of its ONNX model's input is %s, neither lc0's [N, 112, 8, 8] nor Ceres's "
                "[N, 64, 137]",
                graph->n_inputs ? format_stated_shape(graph->inputs[0], shape) : "missing");
}

static bool check_is_complete(const Onnx__Graph *graph, const OnnxModel *model, bool is_bare, Error *error) {
    const char *missing = NULL;
    if (!onnx_has(model, ONNX_WDL) && !onnx_has(model, ONNX_VALUE))
        missing = "value output, of shape [N, 3] or [N, 1]";
    if (!onnx_has(model, ONNX_POLICY))
        missing = "policy output, of shape [N, 1858]";
    if (!onnx_has(model, ONNX_INPUT))
        missing = "input";
    if (missing && is_bare)
        return FAIL(error, "its ONNX model has no %s, or several; name the one to use with onnx2leela",
                    missing);
    if (missing)
        return FAIL(error, "it names no %s", missing);
    for (size_t i = 0; i < graph->n_inputs; i++) {
        const Text name = text_of(onnx_text(graph->inputs[i]->name));
        const bool is_port = text_is(name, model->ports[ONNX_INPUT].name) ||
                             (name.length && text_is(name, model->ports[ONNX_PRIOR_STATE].name));
        if (!is_port && onnx_must_be_fed(graph, graph->inputs[i]))
            return FAIL(error, "its ONNX model needs a further input, '%.*s'", TEXT_ARGS(name));
    }
    return true;
}

static bool find_batch(const Onnx__Graph *graph, OnnxModel *model, Error *error) {
    const Onnx__Shape *shape =
        shape_of(onnx_find_value(graph->inputs, graph->n_inputs, model->ports[ONNX_INPUT].name));
    if (!shape)
        return true;
    const Onnx__Dimension *batch = shape->dims[0];
    if (batch->size > MAX_FIXED_BATCH)
        return FAIL(error, "its ONNX model has a fixed batch of %" PRId64 "; the limit is %d", batch->size,
                    MAX_FIXED_BATCH);
    model->batch_size = (int)MAX(batch->size, 0);
    return model->batch_size ||
           text_copy(text_of(onnx_text(batch->name)), model->batch_name, ONNX_NAME_SIZE) ||
           FAIL(error, "the name of its batch dimension has more than %d bytes", ONNX_NAME_SIZE - 1);
}

static bool find_operators(const Onnx__Model *structure, OnnxModel *model, Error *error) {
    for (size_t i = 0; i < structure->n_opsets; i++) {
        const Text domain = text_of(onnx_text(structure->opsets[i]->domain));
        if (!domain.length || text_is(domain, "ai.onnx"))
            model->opset = (int)CLAMP(structure->opsets[i]->version, 0, INT32_MAX);
    }
    for (size_t i = 0; i < structure->graph->n_nodes; i++)
        if (text_is(text_of(onnx_text(structure->graph->nodes[i]->domain)), "trt.plugins"))
            model->needs_trt_plugins = true;
    return model->opset || FAIL(error, "its ONNX model states no opset; the file may be cut short");
}

bool onnx_find_ports(const Onnx__Model *structure, const Pb__OnnxModel *names, OnnxModel *model,
                     Error *error) {
    const Onnx__Graph *graph = structure->graph;
    if (!graph->n_nodes)
        return FAIL(error, "its ONNX model has no nodes to run, like those that only carry tensors for lc0's "
                           "lc0ex backend; use the net that it was made from");
    const bool has_ports =
        names ? find_wrapped_ports(graph, names, model, error) : find_bare_ports(graph, model, error);
    return has_ports && check_is_complete(graph, model, !names, error) && find_batch(graph, model, error) &&
           find_operators(structure, model, error);
}
