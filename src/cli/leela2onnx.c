// From an lc0 weight file to a bare ONNX model.
#include <stdio.h>

#include "cli/convert.h"
#include "cli/modes.h"
#include "net/format.h"
#include "net/lower.h"
#include "net/onnx/export.h"
#include "net/onnx/parse.h"
#include "net/sections.h"
#include "net/unknown_fields.h"
#include "net/weights_file.h"
#include "os/files.h"

static OnnxExportOptions options_of(const ConvertSettings *settings) {
    static const OnnxType TYPES[] = {
        [DATA_F32] = ONNX_FLOAT32, [DATA_F16] = ONNX_FLOAT16, [DATA_BF16] = ONNX_BFLOAT16};
    OnnxExportOptions options = {
        .type = TYPES[settings->data_type],
        .opset = settings->opset,
        .ir_version = MAX(settings->ir_version, 0),
        .batch_size = MAX(settings->batch_size, 0),
        .alt_layernorm = settings->is_for_pytorch,
        .names = {[ONNX_INPUT] = settings->exported.input,
                  [ONNX_POLICY] = settings->exported.policy,
                  [ONNX_WDL] = settings->exported.wdl,
                  [ONNX_VALUE] = settings->exported.value,
                  [ONNX_MOVES_LEFT] = settings->exported.moves_left},
    };
    if (options.type == ONNX_BFLOAT16 && options.opset < ONNX_BFLOAT16_OPSET) {
        options.opset = ONNX_BFLOAT16_OPSET;
        notify(STDERR_NOTICES, "using opset %d, which bfloat16 needs", options.opset);
    }
    return options;
}

static OnnxModel *export_weights(const WeightsFile *file, const ConvertSettings *settings, Error *error) {
    if (!settings->ignores_unknown_fields &&
        !check_fields_are_known(file->message, "convert it as if it had none, add --ignore-unknown-fields",
                                error))
        return NULL;
    const HeadChoice heads = {settings->policy_head, settings->value_head, .ignores_unknown_fields = true};
    Net *net = net_lower(file->message, file->hash, heads, error);
    OnnxModel *model = net ? onnx_export(net, options_of(settings), error) : NULL;
    net_free(net);
    return model;
}

static bool convert_weights(const WeightsFile *file, const ConvertSettings *settings, const char *target,
                            Error *error) {
    OnnxModel *model = export_weights(file, settings, error);
    const bool ok = model && file_write_whole(target, model->bytes, model->size, error);
    if (ok) {
        char text[NET_DESCRIPTION_SIZE] = "";
        section_format(file->message, text);
        section_weights(file->message, text);
        text_append(text, sizeof text, "Converted the weights to ONNX.\n");
        section_onnx_interface(model, text);
        printf("%sDone.\n", text);
    }
    onnx_model_free(model);
    return ok;
}

static bool extract(const WeightsFile *file, const char *target, Error *error) {
    if (!file_write_whole(target, file->model, file->model_size, error))
        return false;
    char text[NET_DESCRIPTION_SIZE] = "";
    section_format(file->message, text);
    text_append(text, sizeof text, "The net holds an ONNX model already, which was written unchanged.\n");
    section_stated_interface(file->message->onnx_model, text);
    printf("%sDone.\n", text);
    return true;
}

// A model without nodes only carries tensors, and the weights beside it are the net.
static bool convert_or_extract(const WeightsFile *file, const ConvertSettings *settings, const char *target,
                               Error *error) {
    if (!file->message)
        return FAIL(error, "it is a bare ONNX model already");
    if (!file->model)
        return convert_weights(file, settings, target, error);
    Onnx__Model *structure = onnx_parse_structure((Span){file->model, file->model_size}, error);
    if (!structure)
        return false;
    const bool prefers_weights = !structure->graph->n_nodes && format_has_layers(file->message);
    onnx__model__free_unpacked(structure, NULL);
    return prefers_weights ? convert_weights(file, settings, target, error) : extract(file, target, error);
}

bool run_leela2onnx(Settings *settings, Error *error) {
    const ConvertSettings *convert = &settings->convert;
    char target[PATH_SIZE];
    if (convert->ir_version >= 0 && convert->ir_version < ONNX_MIN_IR)
        return FAIL(error, "IR version %d is too old: --onnx-ir must be %d or more", convert->ir_version,
                    ONNX_MIN_IR);
    if (!convert_check_paths(convert, target, error))
        return false;
    WeightsFile file;
    const bool ok =
        weights_file_read(convert->input, &file, error) && convert_or_extract(&file, convert, target, error);
    weights_file_free(&file);
    if (!ok)
        error_prefix(error, "cannot convert %s", convert->input);
    return ok;
}
