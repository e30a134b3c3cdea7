#include "net/onnx/export.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "net/onnx/layers.h"
#include "net/onnx/ports.h"
#include "version.h"

enum { USUAL_OPSET = 17 };

// The IR version that came with the opset. It is at least 4, from which on constants need not be inputs too.
static int ir_version_of(int opset) {
    static const int LAST_OPSETS[] = {[4] = 9, [5] = 10, [6] = 11, [7] = 14, [8] = 18, [9] = 20, [10] = 22};
    int version = 4;
    while (LAST_OPSETS[version] < opset)
        version++;
    return version;
}

static bool complete_options(OnnxExportOptions *options, Error *error) {
    if (!options->type)
        options->type = ONNX_FLOAT32;
    if (!options->opset)
        options->opset = options->type == ONNX_BFLOAT16 ? ONNX_BFLOAT16_OPSET : USUAL_OPSET;
    if (options->opset < ONNX_MIN_OPSET || options->opset > ONNX_MAX_OPSET)
        return FAIL(error, "opset %d is not from %d to %d", options->opset, ONNX_MIN_OPSET, ONNX_MAX_OPSET);
    if (options->type == ONNX_BFLOAT16 && options->opset < ONNX_BFLOAT16_OPSET)
        return FAIL(error, "bfloat16 needs opset %d, not %d", ONNX_BFLOAT16_OPSET, options->opset);
    if (!options->ir_version)
        options->ir_version = ir_version_of(options->opset);
    return (options->ir_version >= ONNX_MIN_IR && options->ir_version <= ONNX_MAX_IR) ||
           FAIL(error, "IR version %d is not from %d to %d", options->ir_version, ONNX_MIN_IR, ONNX_MAX_IR);
}

static bool has_role(const Net *net, OnnxRole role) {
    if (role == ONNX_ERROR) {
        for (int i = 0; i < net->op_count; i++)
            if (net->ops[i].kind == OP_ERROR)
                return true;
    }
    return role == ONNX_INPUT || role == ONNX_POLICY ||
           role == (net->traits.has_wdl ? ONNX_WDL : ONNX_VALUE) ||
           (role == ONNX_MOVES_LEFT && net->traits.has_moves_left);
}

static bool add_port(OnnxModel *model, OnnxRole role, const OnnxExportOptions *options, Error *error) {
    const Text name = text_of(options->names[role] ? options->names[role] : onnx_usual_name(role));
    OnnxPort port = onnx_usual_port(ONNX_KIND_LC0, role);
    port.type = options->type;
    if (!name.length || !text_copy(name, port.name, sizeof port.name))
        return FAIL(error, "a tensor's name must have 1 to %d bytes", ONNX_NAME_SIZE - 1);
    for (OnnxRole other = 0; other < role; other++)
        if (text_is(name, model->ports[other].name))
            return FAIL(error, "two tensors would have the name '%s'", port.name);
    model->ports[role] = port;
    return true;
}

static bool write_model(const Net *net, const OnnxExportOptions *options, OnnxModel *model, Error *error) {
    OnnxWriter writer = {options->opset, options->ir_version, .error = error};
    Onnx__Graph named = ONNX__GRAPH__INIT;
    named.name = (char *)"leeward/converted";
    writer_merge(&writer, &named);
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++)
        if (onnx_has(model, role))
            writer_port(&writer, model, role);
    onnx_write_layers(&writer, net, model, (LayerStyle){options->alt_mish, options->alt_layernorm});

    Onnx__Opset opset = {PROTOBUF_C_MESSAGE_INIT(&onnx__opset__descriptor), .has_version = true,
                         .version = options->opset};
    const Onnx__Model header = {PROTOBUF_C_MESSAGE_INIT(&onnx__model__descriptor),
                                .has_ir_version = true,
                                .ir_version = options->ir_version,
                                .producer_name = (char *)"Leeward",
                                .producer_version = (char *)LEEWARD_VERSION,
                                .n_opsets = 1,
                                .opsets = &(Onnx__Opset *){&opset}};
    model->bytes = writer_finish(&writer, &header, &model->size);
    return model->bytes != NULL;
}

static bool export_into(const Net *net, OnnxExportOptions options, OnnxModel *model, Error *error) {
    if (!complete_options(&options, error))
        return false;
    model->kind = ONNX_KIND_LC0;
    model->has_wdl_logits = options.wdl_logits && net->traits.has_wdl;
    model->batch_size = options.batch_size;
    model->opset = options.opset;
    if (!options.batch_size)
        text_copy(text_of("batch"), model->batch_name, sizeof model->batch_name);
    for (OnnxRole role = 0; role < ONNX_ROLE_COUNT; role++)
        if (has_role(net, role) && !add_port(model, role, &options, error))
            return false;
    if (!write_model(net, &options, model, error))
        return false;
    model->hash = hash_bytes(0, model->bytes, model->size);
    return true;
}

OnnxModel *onnx_export(const Net *net, OnnxExportOptions options, Error *error) {
    assert(net->op_count > 0 && options.batch_size >= 0);
    OnnxModel *model = calloc(1, sizeof *model);
    if (!model)
        error_set(error, "out of memory");
    if (model && export_into(net, options, model, error))
        return model;
    onnx_model_free(model);
    return NULL;
}
