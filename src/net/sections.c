#include "net/sections.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "net/enum_names.h"
#include "net/format.h"
#include "net/onnx/parse.h"
#include "net/tensor.h"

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
        add_row(text, label, "%g", (double)value);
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
    if (file->format)
        add_enum(text, "Weights encoding", file->format->has_weights_encoding, ENUM_ENCODING,
                 file->format->weights_encoding);
    const Pb__NetworkFormat header = format_fixed_up_header(file);
    add_enum(text, "Input", header.has_input, ENUM_INPUT, header.input);
    add_enum(text, "Network", header.has_network, ENUM_NETWORK,
             format_says_onnx(file) ? NETWORK_ONNX : header.network);
    add_enum(text, "Policy", header.has_policy, ENUM_POLICY, header.policy);
    add_enum(text, "Value", header.has_value, ENUM_VALUE, header.value);
    add_enum(text, "MLH", header.has_moves_left, ENUM_MOVES_LEFT, header.moves_left);
    add_enum(text, "Default activation", header.has_default_activation, ENUM_DEFAULT_ACTIVATION,
             header.default_activation);
    add_enum(text, "Smolgen activation", header.has_smolgen_activation, ENUM_ACTIVATION,
             header.smolgen_activation);
    add_enum(text, "FFN activation", header.has_ffn_activation, ENUM_ACTIVATION, header.ffn_activation);
    add_enum(text, "Input embedding", header.has_input_embedding, ENUM_EMBEDDING, header.input_embedding);
}

static void add_count(char *text, const char *label, size_t count) {
    if (count)
        add_row(text, label, "%zu", count);
}

static size_t attention_width(const Pb__EncoderLayer *layer) {
    return layer->mha ? layer_count(layer->mha->q_b) : 0;
}

static size_t ffn_width(const Pb__EncoderLayer *layer) {
    return layer->ffn ? layer_count(layer->ffn->dense1_b) : 0;
}

// A convolution's biases may be left out if it has a batch norm.
static size_t filter_count(const Pb__ConvBlock *block) {
    return block ? MAX(layer_count(block->biases), layer_count(block->bn_means)) : 0;
}

static void add_body(char *text, const Pb__Weights *weights) {
    size_t se_blocks = 0;
    for (size_t i = 0; i < weights->n_residual; i++)
        se_blocks += weights->residual[i]->se != NULL;
    add_count(text, "Blocks", weights->n_residual);
    add_count(text, "SE blocks", se_blocks);
    add_count(text, "Filters", filter_count(weights->input));
    if (!weights->n_encoder)
        return;
    add_count(text, "Encoders", weights->n_encoder);
    add_count(text, "Encoder heads", weights->headcount);
    add_count(text, "Embedding size", layer_count(weights->ip_emb_b));
    add_count(text, "Dmodel", attention_width(weights->encoder[0]));
    add_count(text, "Encoder DFF", ffn_width(weights->encoder[0]));
}

// As in lc0, the sizes are those of a net with a single policy head.
static void add_policy(char *text, const Pb__Weights *weights, const Pb__NetworkFormat *header) {
    if (header->policy != POLICY_ATTENTION) {
        add_string(text, "Policy", header->policy == POLICY_CONVOLUTION ? "Convolution" : "Dense");
        add_enum(text, "Policy activation", true, ENUM_ACTIVATION, FILE_DEFAULT_ACTIVATION);
        if (header->policy != POLICY_CONVOLUTION)
            add_count(text, "Policy channels", filter_count(weights->policy));
        return;
    }
    const bool is_tower = !weights->n_encoder;
    add_string(text, "Policy", "Attention");
    add_enum(text, "Policy activation", true, ENUM_ACTIVATION,
             is_tower ? FILE_SELU : FILE_DEFAULT_ACTIVATION);
    if (weights->n_pol_encoder) {
        add_count(text, "Policy encoders", weights->n_pol_encoder);
        add_count(text, "Policy encoder heads", weights->pol_headcount);
        add_count(text, "Policy encoder Dmodel", attention_width(weights->pol_encoder[0]));
        add_count(text, "Policy encoder DFF", ffn_width(weights->pol_encoder[0]));
        add_enum(text, "Policy FFN activation", true, ENUM_ACTIVATION,
                 is_tower ? FILE_SELU : header->ffn_activation);
    }
    add_count(text, "Policy Dmodel", layer_count(weights->ip2_pol_b));
}

void section_weights(const Pb__Net *file, char text[NET_DESCRIPTION_SIZE]) {
    if (!format_has_layers(file))
        return;
    const Pb__NetworkFormat header = format_fixed_up_header(file);
    add_title(text, "Weights");
    add_body(text, file->weights);
    add_policy(text, file->weights, &header);
    add_string(text, "Value", header.value == VALUE_WDL ? "WDL" : "Classical");
    add_string(text, "MLH", header.moves_left ? "Present" : "Absent");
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

void section_stated_interface(const Pb__OnnxModel *onnx, char text[NET_DESCRIPTION_SIZE]) {
    add_title(text, "ONNX interface");
    add_enum(text, "Data type", onnx->has_data_type, ENUM_DATA_TYPE, onnx->data_type);
    add_string(text, "Input planes", onnx->input_planes);
    add_string(text, "Output value", onnx->output_value);
    add_string(text, "Output WDL", onnx->output_wdl);
    add_string(text, "Output Policy", onnx->output_policy);
    add_string(text, "Output MLH", onnx->output_mlh);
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
