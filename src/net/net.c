#include "net/net.h"

#include <stdlib.h>

#include "chess/types.h"

Net *net_share(const Net *net) {
    Net *shared = (Net *)net;
    shared->sharers++;
    return shared;
}

void net_free(Net *net) {
    if (!net || net->sharers-- > 0)
        return;
    for (int i = 0; i < net->tensor_count; i++)
        free(net->tensors[i].data);
    free(net->tensors);
    free(net->buffers);
    free(net->ops);
    free(net->layers);
    onnx_model_free(net->onnx);
    free(net);
}

double net_multiply_adds(const Net *net) {
    double total = 0;
    for (int i = 0; i < net->op_count; i++) {
        const NetOp *op = &net->ops[i];
        const double outputs = (double)op->rows * op->outputs;
        if (op->kind == OP_DENSE || op->kind == OP_BOARD)
            total += outputs * op->inputs;
        else if (op->kind == OP_CONVOLUTION || op->kind == OP_PLANES)
            total += outputs * op->inputs * (op->window == 1 ? 1 : 9);
        else if (op->kind == OP_ATTENTION)
            total += outputs * 2 * SQUARES;
    }
    return total;
}
