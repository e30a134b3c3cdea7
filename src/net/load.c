#include "net/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "net/format.h"
#include "net/lower.h"
#include "net/onnx/parse.h"
#include "net/onnx/ports.h"
#include "net/sections.h"
#include "net/weights_file.h"

static bool read_traits(Net *net, const Pb__Net *wrapper, HeadChoice heads, Error *error) {
    OnnxModel *model = net->onnx;
    NetTraits *traits = &net->traits;
    *traits = (NetTraits){heads.input_format ? heads.input_format : INPUT_CLASSICAL, .has_moves_left = true};
    if (model->kind == ONNX_KIND_CERES)
        traits->input_format = INPUT_CERES;
    if (wrapper && !format_read_wrapper(wrapper, traits, error))
        return false;
    traits->has_wdl = onnx_has(model, ONNX_WDL);
    traits->has_moves_left &= onnx_has(model, ONNX_MOVES_LEFT) && !heads.without_moves_left;
    return !heads.with_error || onnx_has(model, ONNX_ERROR) || FAIL(error, "error head: the net has none");
}

static void describe_model(Net *net, const Pb__Net *wrapper, const Onnx__Model *structure) {
    snprintf(net->summary, sizeof net->summary, "%sONNX model of %.1f MB",
             net->onnx->kind == ONNX_KIND_CERES ? "Ceres " : "", (double)net->onnx->size / (1 << 20));
    if (wrapper) {
        section_general(wrapper, net->description);
        section_format(wrapper, net->description);
        section_training(wrapper, net->description);
        section_weights(wrapper, net->description);
        section_stated_interface(wrapper->onnx_model, net->description);
    } else {
        section_onnx_interface(net->onnx, net->description);
    }
    section_onnx_model(structure, net->description);
}

static bool inspect_model(Net *net, const Pb__Net *wrapper, HeadChoice heads, Error *error) {
    OnnxModel *model = net->onnx;
    Onnx__Model *structure = onnx_parse_structure((Span){model->bytes, model->size}, error);
    const bool ok = structure &&
                    onnx_find_ports(structure, wrapper ? wrapper->onnx_model : NULL, model, error) &&
                    read_traits(net, wrapper, heads, error);
    if (ok)
        describe_model(net, wrapper, structure);
    onnx__model__free_unpacked(structure, NULL);
    return ok;
}

// Takes the model's bytes from the file.
static Net *net_of_model(WeightsFile *file, HeadChoice heads, Error *error) {
    Net *net = calloc(1, sizeof *net);
    OnnxModel *model = net ? calloc(1, sizeof *model) : NULL;
    if (!model) {
        error_set(error, "out of memory");
        free(net);
        return NULL;
    }
    model->bytes = file->model;
    model->size = file->model_size;
    file->model = NULL;
    net->onnx = model;
    if (!inspect_model(net, file->message, heads, error)) {
        net_free(net);
        return NULL;
    }
    if (!net->traits.has_moves_left)
        model->ports[ONNX_MOVES_LEFT] = (OnnxPort){0};
    if (!heads.with_error)
        model->ports[ONNX_ERROR] = (OnnxPort){0};
    model->hash = file->message ? hash_bytes(0, model->bytes, model->size) : file->hash;
    char choice[64];
    snprintf(choice, sizeof choice, "onnx %d %d %d", (int)net->traits.input_format,
             net->traits.has_moves_left, heads.with_error);
    net->hash = hash_bytes(file->hash, choice, strlen(choice));
    return net;
}

// A file may have both weights and a model. The weights come first, since every backend can run them, unless
// the header says that the net is the model. If the first choice does not load, the other is tried.
static Net *net_of_file(WeightsFile *file, HeadChoice heads, Error *error) {
    if (!file->model)
        return net_lower(file->message, file->hash, heads, error);
    if (!file->message || !format_has_layers(file->message))
        return net_of_model(file, heads, error);
    Error second_cause;
    if (format_says_onnx(file->message)) {
        Net *net = net_of_model(file, heads, error);
        return net ? net : net_lower(file->message, file->hash, heads, &second_cause);
    }
    Net *net = net_lower(file->message, file->hash, heads, error);
    return net ? net : net_of_model(file, heads, &second_cause);
}

static Net *load(const char *path, HeadChoice heads, Error *error) {
    WeightsFile file;
    Net *net = weights_file_read(path, &file, error) ? net_of_file(&file, heads, error) : NULL;
    weights_file_free(&file);
    return net;
}

Net *net_load(const char *path, HeadChoice heads, Error *error) {
    Net *net = load(path, heads, error);
    if (!net)
        error_prefix(error, "cannot load the net %s", path);
    return net;
}

bool net_check(const char *path, Error *error) {
    Net *net = load(path, (HeadChoice){0}, error);
    const bool is_net = net != NULL;
    net_free(net);
    return is_net;
}
