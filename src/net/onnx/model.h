// A whole ONNX model, as bytes for a runtime, with the inputs and outputs that an engine uses.
#pragma once

#include "base/common.h"

// Element types. The values are those of ONNX's TensorProto.DataType, which ONNX Runtime shares.
typedef enum {
    ONNX_FLOAT32 = 1,
    ONNX_UINT8 = 2,
    ONNX_INT32 = 6,
    ONNX_INT64 = 7,
    ONNX_FLOAT16 = 10,
    ONNX_BFLOAT16 = 16,
} OnnxType;

typedef enum {
    ONNX_KIND_LC0,   // The input is [N, 112, 8, 8]: plane, rank, file.
    ONNX_KIND_CERES, // The input is [N, 64, 137]: square, feature.
} OnnxKind;

// What a tensor is for. Values are for the side to move. Every model has ONNX_INPUT, ONNX_POLICY, and
// exactly one of ONNX_WDL and ONNX_VALUE.
typedef enum {
    ONNX_INPUT,
    ONNX_PRIOR_STATE, // A second input of some Ceres nets, to be filled with zeros. Its size may be 0.
    ONNX_POLICY,      // [N, 1858] logits.
    ONNX_WDL,         // [N, 3] win, draw and loss: logits if `has_wdl_logits`, and else probabilities.
    ONNX_SECOND_WDL,  // [N, 3] logits of Ceres's second value head.
    ONNX_VALUE,       // [N, 1] from -1 to 1, tanh already applied.
    ONNX_MOVES_LEFT,  // [N, 1] in plies for lc0's kind, and in hundreds of plies for Ceres's.
    ONNX_ERROR,       // [N, 1] the error that the net expects in its value: squared, except for Ceres's kind.
    ONNX_ROLE_COUNT,
    ONNX_FIRST_OUTPUT = ONNX_POLICY,
} OnnxRole;

enum { ONNX_NAME_SIZE = 256, ONNX_MAX_RANK = 4 };

// Protobuf's own limit on a message is 2 GB less a byte.
enum { MAX_ONNX_FILE_BYTES = 2047 << 20 };

// An input or output of the model. Its element type may differ from the others'.
typedef struct OnnxPort {
    char name[ONNX_NAME_SIZE]; // Empty if the model has no tensor in this role.
    OnnxType type;
    int rank;
    int64_t shape[ONNX_MAX_RANK]; // shape[0] stands for the batch, and is 0.
    int size;                     // Elements for one position.
} OnnxPort;

typedef struct OnnxModel {
    uint8_t *bytes; // A serialized ModelProto, which names no external file.
    size_t size;
    uint64_t hash; // Of the bytes.
    OnnxKind kind;
    OnnxPort ports[ONNX_ROLE_COUNT];
    bool has_wdl_logits;
    int batch_size;                  // 0 if the model takes any.
    char batch_name[ONNX_NAME_SIZE]; // Of the free batch dimension. Empty if that is fixed or unnamed.
    int opset;                       // Of ONNX's standard operators.
    bool needs_trt_plugins;          // It has nodes of the domain trt.plugins, which only TensorRT runs.
} OnnxModel;

static inline bool onnx_has(const OnnxModel *model, OnnxRole role) {
    return model->ports[role].name[0] != '\0';
}

// The bytes of one element.
int onnx_type_size(OnnxType type);

// Harmless on NULL.
void onnx_model_free(OnnxModel *model);
