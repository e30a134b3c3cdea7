// From a bare ONNX model to an lc0 weight file that wraps it.
#include <stdio.h>
#include <stdlib.h>

#include "cli/convert.h"
#include "cli/modes.h"
#include "net/enum_names.h"
#include "net/format.h"
#include "net/onnx/amend.h"
#include "net/onnx/parse.h"
#include "net/onnx/ports.h"
#include "net/sections.h"
#include "net/weights_file.h"

// lc0 reads such files from version 0.28 on.
enum { FIRST_MINOR_VERSION = 28 };

// The messages of the file to be written. They point to each other.
typedef struct Wrapper {
    Pb__Net file;
    Pb__EngineVersion version;
    Pb__Format format;
    Pb__NetworkFormat header;
    Pb__OnnxModel onnx;
} Wrapper;

static char *name_or_null(const char *name) {
    return *name ? (char *)name : NULL;
}

static bool read_enum(const char *flag, HeaderEnum kind, const char *name, uint32_t *number, Error *error) {
    if (enum_number(kind, name, number, error))
        return true;
    error_prefix(error, "--%s", flag);
    return false;
}

static bool make_header(const ConvertSettings *settings, Pb__NetworkFormat *header, Error *error) {
    pb__network_format__init(header);
    header->has_input = header->has_network = header->has_policy = header->has_value = true;
    header->network = NETWORK_ONNX;
    header->has_output = *settings->wrapped.wdl || *settings->wrapped.value;
    header->output = *settings->wrapped.wdl ? VALUE_WDL : VALUE_SCALAR;
    header->has_moves_left = *settings->wrapped.moves_left != '\0';
    return read_enum("input-format", ENUM_INPUT, settings->input_format, &header->input, error) &&
           read_enum("policy-format", ENUM_POLICY, settings->policy_format, &header->policy, error) &&
           read_enum("value-format", ENUM_VALUE, settings->value_format, &header->value, error) &&
           read_enum("moves-left-format", ENUM_MOVES_LEFT, settings->moves_left_format, &header->moves_left,
                     error);
}

static bool make_wrapper(const ConvertSettings *settings, Wrapper *wrapper, Error *error) {
    const TensorNames *names = &settings->wrapped;
    *wrapper =
        (Wrapper){PB__NET__INIT, PB__ENGINE_VERSION__INIT, PB__FORMAT__INIT, .onnx = PB__ONNX_MODEL__INIT};
    wrapper->version.has_major = wrapper->version.has_minor = true;
    wrapper->version.minor = FIRST_MINOR_VERSION;
    wrapper->format.network_format = &wrapper->header;
    wrapper->onnx.input_planes = name_or_null(names->input);
    wrapper->onnx.output_policy = name_or_null(names->policy);
    wrapper->onnx.output_wdl = name_or_null(names->wdl);
    wrapper->onnx.output_value = name_or_null(names->value);
    wrapper->onnx.output_mlh = name_or_null(names->moves_left);
    wrapper->file.has_magic = true;
    wrapper->file.magic = WEIGHTS_MAGIC;
    wrapper->file.min_version = &wrapper->version;
    wrapper->file.format = &wrapper->format;
    wrapper->file.onnx_model = &wrapper->onnx;
    return make_header(settings, &wrapper->header, error);
}

static bool check_flags(const ConvertSettings *settings, const Wrapper *wrapper, Error *error) {
    const TensorNames *names = &settings->wrapped;
    if (settings->fixes_wdl_softmax && !*names->wdl)
        return FAIL(error, "--fix-wdl-softmax needs --onnx-output-wdl");
    if (!settings->validates)
        return true;
    if (!*names->input || !*names->policy)
        return FAIL(error,
                    "name the model's input and policy output, with --onnx-input and --onnx-output-policy");
    if (!*names->wdl == !*names->value)
        return FAIL(error, "give exactly one of --onnx-output-wdl and --onnx-output-value");
    return input_format_exists(wrapper->header.input) ||
           FAIL(error, "--input-format: no engine can play %s", settings->input_format);
}

static void warn_of_unused_outputs(const Onnx__Graph *graph, const OnnxModel *model) {
    for (size_t i = 0; i < graph->n_outputs; i++) {
        const Text name = text_of(onnx_text(graph->outputs[i]->name));
        bool is_used = false;
        for (OnnxRole role = ONNX_FIRST_OUTPUT; role < ONNX_ROLE_COUNT; role++)
            is_used |= text_is(name, model->ports[role].name);
        if (!is_used)
            notify(STDERR_NOTICES, "warning: the model's output '%.*s' is not used", TEXT_ARGS(name));
    }
}

// Without validation a model that fails the checks is stored as it is, unless it was to be fixed.
static bool prepare_model(const ConvertSettings *settings, const Onnx__Model *structure, Pb__OnnxModel *onnx,
                          OnnxModel *model, Error *error) {
    const Onnx__Graph *graph = structure->graph;
    const Onnx__Value *input = onnx_find_value(graph->inputs, graph->n_inputs, settings->wrapped.input);
    onnx->has_data_type = true;
    onnx->data_type = input ? (uint32_t)onnx_element_type(input) : ONNX_FLOAT32;
    if (!onnx_find_ports(structure, onnx, model, error))
        return !settings->validates && !settings->fixes_rule50 && !settings->fixes_wdl_softmax;
    if (settings->validates)
        warn_of_unused_outputs(graph, model);
    return onnx_amend(model, (OnnxAmendments){settings->fixes_rule50, settings->fixes_wdl_softmax}, error);
}

static bool wrap(const ConvertSettings *settings, Wrapper *wrapper, OnnxModel *model, const char *target,
                 Error *error) {
    Onnx__Model *structure = onnx_parse_structure((Span){model->bytes, model->size}, error);
    bool ok = structure && prepare_model(settings, structure, &wrapper->onnx, model, error);
    wrapper->onnx.has_model = true;
    wrapper->onnx.model = (ProtobufCBinaryData){model->size, model->bytes};
    ok = ok && weights_file_write(target, &wrapper->file, error);
    if (ok) {
        char text[NET_DESCRIPTION_SIZE] = "";
        section_format(&wrapper->file, text);
        section_stated_interface(&wrapper->onnx, text);
        if (settings->validates)
            section_onnx_model(structure, text);
        printf("%sDone.\n", text);
    }
    onnx__model__free_unpacked(structure, NULL);
    return ok;
}

static bool read_model(const char *path, OnnxModel *model, Error *error) {
    WeightsFile file;
    const bool ok = weights_file_read(path, &file, error) &&
                    (!file.message || FAIL(error, "it is a weight file already, not a bare ONNX model"));
    *model = (OnnxModel){.bytes = file.model, .size = file.model_size};
    file.model = NULL;
    weights_file_free(&file);
    return ok;
}

bool run_onnx2leela(Settings *settings, Error *error) {
    const ConvertSettings *convert = &settings->convert;
    char target[PATH_SIZE];
    Wrapper wrapper;
    if (!convert_check_paths(convert, target, error) || !make_wrapper(convert, &wrapper, error) ||
        !check_flags(convert, &wrapper, error))
        return false;
    OnnxModel model;
    const bool ok =
        read_model(convert->input, &model, error) && wrap(convert, &wrapper, &model, target, error);
    free(model.bytes);
    if (!ok)
        error_prefix(error, "cannot convert %s", convert->input);
    return ok;
}
