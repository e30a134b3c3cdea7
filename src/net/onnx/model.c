#include "net/onnx/model.h"

#include <stdlib.h>

int onnx_type_size(OnnxType type) {
    static const int SIZES[] = {[ONNX_FLOAT32] = 4, [ONNX_UINT8] = 1,   [ONNX_INT32] = 4,
                                [ONNX_INT64] = 8,   [ONNX_FLOAT16] = 2, [ONNX_BFLOAT16] = 2};
    return SIZES[type];
}

void onnx_model_free(OnnxModel *model) {
    if (model)
        free(model->bytes);
    free(model);
}
