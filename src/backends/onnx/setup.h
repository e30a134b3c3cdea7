// All that decides how a model is run: the runtime, the provider, the user's keys and the model itself.
#pragma once

#include "backends/backend.h"
#include "backends/onnx/card.h"
#include "backends/onnx/runtime.h"
#include "net/ceres.h"
#include "net/onnx/export.h"

enum { MAX_STEPS = 32 };

// The batch that a GPU gets when any size will do, as in lc0.
enum { USUAL_GPU_BATCH = 256 };

typedef struct OnnxSetup {
    const Provider *provider;
    const Runtime *runtime;
    OnnxCard card;

    // From the keys of these names. See docs/onnx.md.
    int gpu, threads, optimize, min_batch;
    int batch, steps; // Session k, from 0, takes (k + 1) * batch positions. If `batch` is 0, one takes any.
    char plugins[PATH_SIZE];
    CeresSettings ceres;
    OnnxExportOptions conversion; // For a net that has ops.
    bool is_type_forced;          // A key has chosen the conversion's type.

    const OnnxModel *model;
    OnnxModel *exported; // Holds `model` if it was converted from ops.
    Net *net;            // Holds `model` if the net came as one.

    char engine_folder[PATH_SIZE]; // Where the provider keeps what it builds. Empty if nowhere.
} OnnxSetup;

// Reads the keys that say where and on which device the provider runs, and finds a runtime that has it.
bool setup_find_runtime(OnnxSetup *setup, const Provider *provider, KeyList keys, Error *error);

// Reads the other keys, and takes the net's model or makes one. setup_drop_model() follows even a failure.
bool setup_take_net(OnnxSetup *setup, const Net *net, KeyList keys, Error *error);

// Converts the net again, after a change to `conversion`.
bool setup_convert(OnnxSetup *setup, const Net *net, Error *error);

// The runtime copies what it needs, so the model may go once the sessions exist.
void setup_drop_model(OnnxSetup *setup);

// The type that the model computes in. The input does not tell, since it may be bytes.
static inline OnnxType model_precision(const OnnxModel *model) {
    return model->ports[ONNX_POLICY].type;
}
