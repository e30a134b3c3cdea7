#include "net/net.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "net/architecture.h"
#include "net/describe.h"
#include "net/plan.h"
#include "net/planes.h"
#include "net/unknown_fields.h"
#include "net/weights_file.h"

static bool lower(Net *net, const Pb__Net *file, HeadChoice heads, Error *error) {
    Builder builder = {.net = net, .error = error};
    if (!format_read(file, &builder.format, error))
        return false;
    if (!heads.ignores_unknown_fields && !check_fields_are_known(file, error))
        return false;
    builder.weights = file->weights;
    net->traits = builder.format.traits;
    net->traits.has_moves_left &= !heads.without_moves_left;

    builder_start(&builder);
    const Flow body = builder.format.is_tower ? build_tower(&builder) : build_attention_body(&builder);
    build_heads(&builder, body, heads);
    if (builder.failed)
        return false;
    plan_buffers(net);
    describe_net(net, file, &builder.format, body.channels);
    return true;
}

Net *net_lower(const Pb__Net *file, uint64_t file_hash, HeadChoice heads, Error *error) {
    Net *net = calloc(1, sizeof *net);
    if (!net)
        error_set(error, "out of memory");
    if (!net || !lower(net, file, heads, error)) {
        net_free(net);
        return NULL;
    }
    char choice[128];
    snprintf(choice, sizeof choice, "%s %s %d%s", heads.policy ? heads.policy : "vanilla",
             heads.value ? heads.value : "winner", net->traits.has_moves_left,
             heads.with_error ? " error" : "");
    net->hash = hash_bytes(file_hash, choice, strlen(choice));
    return net;
}

Net *net_load_unnamed(const char *path, HeadChoice heads, Error *error) {
    uint64_t hash = 0;
    Pb__Net *file = weights_file_read(path, &hash, error);
    Net *net = file ? net_lower(file, hash, heads, error) : NULL;
    pb__net__free_unpacked(file, NULL);
    return net;
}

Net *net_load(const char *path, HeadChoice heads, Error *error) {
    Net *net = net_load_unnamed(path, heads, error);
    if (!net)
        error_prefix(error, "cannot load the net %s", path);
    return net;
}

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
    free(net);
}

double net_multiply_adds(const Net *net) {
    double total = 0;
    for (const NetOp *op = net->ops; op < net->ops + net->op_count; op++) {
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
