#include "net/sections.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "net/enum_names.h"
#include "net/onnx/parse.h"

enum { LABEL_WIDTH = 28, VALUE_SIZE = 512 };

static void add_title(char *text, const char *title) {
    static const char TILDES[] = "~~~~~~~~~~~~~~~~~~~~~~~~~~~~";
    text_append(text, NET_DESCRIPTION_SIZE, "\n%s\n%.*s\n", title, (int)strlen(title), TILDES);
}

// A file's own words may hold control characters, which would break the row or steer a terminal.
PRINTF_LIKE(3) static void add_row(char *text, const char *label, const char *format, ...) {
    char value[VALUE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    for (char *c = value; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    text_append(text, NET_DESCRIPTION_SIZE, "%*s: %s\n", LABEL_WIDTH, label, value);
}

static void add_string(char *text, const char *label, const char *value) {
    if (value && *value)
        add_row(text, label, "%s", value);
}

static void add_enum(char *text, const char *label, bool is_present, HeaderEnum kind, uint32_t number) {
    if (is_present && enum_name(kind, number))
        add_row(text, label, "%s", enum_name(kind, number));
    else if (is_present)
        add_row(text, label, "%u", number);
}

static void add_real(char *text, const char *label, bool is_present, float value) {
    if (is_present)
        add_row(text, label, "%f", (double)value);
}

void section_general(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]) {
    const Pb__EngineVersion *version = file->min_version;
    add_title(text, "General");
    if (version)
        add_row(text, "Minimal Lc0 version", "v%u.%u.%u", version->major, version->minor, version->patch);
    if (file->license.len)
        add_row(text, "License", "%.*s", (int)MIN(file->license.len, VALUE_SIZE), (char *)file->license.data);
}

void section_format(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]) {
    add_title(text, "Format");
    if (!file->format)
        return;
    add_enum(text, "Weights encoding", file->format->has_weights_encoding, ENUM_ENCODING,
             file->format->weights_encoding);
    const Pb__NetworkFormat *header = file->format->network_format;
    if (!header)
        return;
    add_enum(text, "Input", header->has_input, ENUM_INPUT, header->input);
    add_enum(text, "Network", header->has_network, ENUM_NETWORK, header->network);
    add_enum(text, "Policy", header->has_policy, ENUM_POLICY, header->policy);
    add_enum(text, "Value", header->has_value, ENUM_VALUE, header->value);
    add_enum(text, "MLH", header->has_moves_left, ENUM_MOVES_LEFT, header->moves_left);
}

void section_training(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]) {
    const Pb__TrainingParams *training = file->training_params;
    if (!training)
        return;
    add_title(text, "Training Parameters");
    if (training->has_training_steps)
        add_row(text, "Training steps", "%u", training->training_steps);
    add_real(text, "Learning rate", training->has_learning_rate, training->learning_rate);
    add_real(text, "MSE loss", training->has_mse_loss, training->mse_loss);
    add_real(text, "Policy loss", training->has_policy_loss, training->policy_loss);
    add_real(text, "Accuracy", training->has_accuracy, training->accuracy);
}

void section_onnx_interface(const OnnxModel *model, char text[NET_DESCRIPTION_SIZE]) {
    const OnnxPort *ports = model->ports;
    const OnnxType type = ports[ONNX_INPUT].type;
    add_title(text, "ONNX interface");
    add_string(text, "Data type", type == ONNX_UINT8 ? "UINT8" : enum_name(ENUM_DATA_TYPE, type));
    add_string(text, model->kind == ONNX_KIND_CERES ? "Input squares" : "Input planes",
               ports[ONNX_INPUT].name);
    add_string(text, "Input prior state", ports[ONNX_PRIOR_STATE].name);
    add_string(text, "Output value", ports[ONNX_VALUE].name);
    add_string(text, model->has_wdl_logits ? "Output WDL logits" : "Output WDL", ports[ONNX_WDL].name);
    add_string(text, "Output second WDL logits", ports[ONNX_SECOND_WDL].name);
    add_string(text, "Output Policy", ports[ONNX_POLICY].name);
    add_string(text, "Output MLH", ports[ONNX_MOVES_LEFT].name);
}

static void add_value(char *text, const char *label, const Onnx__Value *value) {
    if (value->doc_string)
        add_row(text, label, "%s (%s)", onnx_text(value->name), value->doc_string);
    else
        add_row(text, label, "%s", onnx_text(value->name));
}

void section_onnx_model(const Onnx__Model *structure, char text[NET_DESCRIPTION_SIZE]) {
    const Onnx__Graph *graph = structure->graph;
    add_title(text, "ONNX model");
    if (structure->has_ir_version)
        add_row(text, "IR version", "%" PRId64, structure->ir_version);
    add_string(text, "Producer Name", structure->producer_name);
    add_string(text, "Producer Version", structure->producer_version);
    add_string(text, "Domain", structure->domain);
    if (structure->has_model_version)
        add_row(text, "Model Version", "%" PRId64, structure->model_version);
    add_string(text, "Doc String", structure->doc_string);
    for (size_t i = 0; i < graph->n_inputs; i++)
        if (onnx_must_be_fed(graph, graph->inputs[i]))
            add_value(text, "Input", graph->inputs[i]);
    for (size_t i = 0; i < graph->n_outputs; i++)
        add_value(text, "Output", graph->outputs[i]);
    for (size_t i = 0; i < structure->n_opsets; i++) {
        const char *domain = onnx_text(structure->opsets[i]->domain);
        add_row(text, "Opset", "%s%s%" PRId64, domain, *domain ? " " : "", structure->opsets[i]->version);
    }
}
