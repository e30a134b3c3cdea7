#include "library/inspector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu/execute.h"

enum { CHUNK = 4 }; // The positions that go through the net together.

typedef struct Inspector {
    Net *net; // Without its tensors.
    Program program;
} Inspector;

typedef struct InspectorLane {
    Workspace workspace;
    const float **buffers; // By BufferId: where its op has written it, for the present chunk.
} InspectorLane;

static bool open_inspector(Backend *backend, const BackendConfig *config, Error *error) {
    Inspector *self = backend->state = calloc(1, sizeof *self);
    if (!self)
        return FAIL(error, "out of memory");
    self->net = net_share(config->net);
    backend->batch_size = CHUNK;
    backend->uses_cpu = true;
    const Kernels kernels = kernels_for(isa_best());
    return program_build(&self->program, config->net, config->spare_net, &kernels, error);
}

static void close_inspector(Backend *backend) {
    Inspector *self = backend->state;
    if (self) {
        program_free(&self->program);
        net_free(self->net);
    }
    free(self);
}

static bool open_lane(Lane *lane, Error *error) {
    const Inspector *self = lane->backend->state;
    InspectorLane *own = lane->state = calloc(1, sizeof *own);
    if (own)
        own->buffers = calloc((size_t)self->net->buffer_count, sizeof *own->buffers);
    if (!own || !own->buffers)
        return FAIL(error, "out of memory");
    return workspace_reserve(&own->workspace, &self->program, CHUNK, error);
}

static void close_lane(Lane *lane) {
    InspectorLane *own = lane->state;
    if (own) {
        pages_release(&own->workspace.pages);
        free((void *)own->buffers);
    }
    free(own);
}

static const BackendOps INSPECTOR = {.name = "inspecting",
                                     .open = open_inspector,
                                     .close = close_inspector,
                                     .open_lane = open_lane,
                                     .close_lane = close_lane};

Backend *inspector_open(const BackendChoice *choice, Error *error) {
    KeyTree all;
    KeyTree kept;
    NetSource source;
    if (!keys_parse(&all, choice->options, error))
        return NULL;
    KeyList keys = {&all, 0};
    keys_children(keys, &keys, 1); // The options may be one list, as in cuda(policy_head=soft).
    BackendConfig config = {.keys = keys_for_same_net(keys, &kept)};
    net_source_locate(&source, choice->weights);
    config.net = net_source_load(&source, config.keys, error);
    config.spare_net = source.net;
    Backend *backend = NULL;
    if (config.net && config.net->onnx)
        error_set(error, "the net is an ONNX model, whose layers only ONNX Runtime can give");
    else if (config.net)
        backend = backend_start(&INSPECTOR, &config, error);
    net_source_free(&source);
    return backend;
}

int inspector_layer_count(const Backend *inspector) {
    return ((const Inspector *)inspector->state)->net->layer_count;
}

leeward_layer inspector_layer(const Backend *inspector, int index) {
    const Net *net = ((const Inspector *)inspector->state)->net;
    const NetLayer *own = &net->layers[index];
    const NetOp *op = &net->ops[own->op];
    leeward_layer layer = {.rank = 2, .shape = {op->rows, op->outputs}};
    if (own->content == LAYER_ATTENTION_MAP)
        layer = (leeward_layer){.rank = 3, .shape = {op->heads, SQUARES, SQUARES}};
    else if (own->content == LAYER_SQUARE_PAIRS)
        layer = (leeward_layer){.rank = 3, .shape = {op->rows, SQUARES, SQUARES}};
    else if (op->rows == 1)
        layer = (leeward_layer){.rank = 1, .shape = {op->outputs}};
    text_copy(text_of(own->name), layer.name, sizeof layer.name);
    return layer;
}

// One square's attention to all. `keys` has a row for each square, and `bias` may be NULL.
static void attend(const NetOp *op, const float *query, const float *keys, const float *bias,
                   float *weights) {
    const int depth = op->outputs / op->heads;
    float largest = -INFINITY;
    for (ptrdiff_t square = 0; square < SQUARES; square++) {
        float logit = bias ? bias[square] : 0;
        for (int c = 0; c < depth; c++)
            logit += query[c] * keys[square * op->inputs + c];
        weights[square] = logit;
        largest = MAX(largest, logit);
    }
    float total = 0;
    for (int square = 0; square < SQUARES; square++)
        total += weights[square] = expf(weights[square] - largest);
    for (int square = 0; square < SQUARES; square++)
        weights[square] /= total;
}

// The kernels use each head's map up at once, so it is computed again from the op's inputs.
static void write_attention_maps(const NetOp *op, const float *const *buffers, int positions, float *maps) {
    const ptrdiff_t depth = op->outputs / op->heads;
    for (ptrdiff_t row = 0; row < (ptrdiff_t)positions * op->heads * SQUARES; row++) {
        const ptrdiff_t square = row % SQUARES;
        const ptrdiff_t head = row / SQUARES % op->heads;
        const float *queries =
            buffers[op->in] + row / SQUARES / op->heads * SQUARES * op->inputs + head * depth;
        attend(op, queries + square * op->inputs, queries + op->outputs,
               op->side ? buffers[op->side] + row * SQUARES : NULL, maps + row * SQUARES);
    }
}

static void capture_layer(const Net *net, const float *const *buffers, Capture capture, int64_t first,
                          int count) {
    const NetLayer *layer = &net->layers[capture.layer];
    const NetOp *op = &net->ops[layer->op];
    const size_t size = net->buffers[op->out].size;
    if (layer->content == LAYER_ATTENTION_MAP)
        write_attention_maps(op, buffers, count, capture.rows + first * op->heads * SQUARES * SQUARES);
    else
        memcpy(capture.rows + (size_t)first * size, buffers[op->out], (size_t)count * size * sizeof(float));
}

BatchStatus inspector_run(Lane *lane, const Capture *captures, int count, int64_t first) {
    const Inspector *self = lane->backend->state;
    const Net *net = self->net;
    const InspectorLane *own = lane->state;
    const Batch *batch = &lane->batch;
    int last_op = -1;
    for (int i = 0; i < count; i++)
        last_op = MAX(last_op, net->layers[captures[i].layer].op);
    for (int start = 0; start < batch->count; start += CHUNK) {
        const int size = MIN(CHUNK, batch->count - start);
        const Batch chunk = {size, size, batch->requests + start, batch->results + start, NULL};
        for (int op = 0; op <= last_op; op++) {
            if (batch_is_cancelled(batch))
                return BATCH_CANCELLED;
            own->buffers[net->ops[op].out] = program_step(&self->program, op, &own->workspace, &chunk);
            for (int i = 0; i < count; i++)
                if (net->layers[captures[i].layer].op == op)
                    capture_layer(net, own->buffers, captures[i], first + start, size);
        }
    }
    return BATCH_DONE;
}
