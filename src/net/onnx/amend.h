// Adds nodes at the edges of someone else's ONNX model, so that it fits what a weight file promises.
#pragma once

#include "base/error.h"
#include "net/onnx/model.h"

typedef struct OnnxAmendments {
    bool scales_clock; // Divides the 50-move plane by 99, for a model that was trained on it so.
    bool adds_softmax; // For a model whose WDL output is logits.
} OnnxAmendments;

// Also casts each output to the input's element type. The ports keep their names, and the fields that our
// schema lacks are kept. If there is nothing to add, the bytes stay as they are. After a failure they are
// gone.
bool onnx_amend(OnnxModel *model, OnnxAmendments amendments, Error *error);
