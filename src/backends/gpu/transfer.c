#include "backends/gpu/transfer.h"

#include <string.h>

#include "net/policy.h"

_Static_assert((int)GPU_PLANES == INPUT_PLANES && (int)GPU_BOARD_PLANES == BOARD_PLANES &&
                   (int)GPU_CLOCK_PLANE == CLOCK_PLANE && (int)GPU_MAX_MOVES == MAX_MOVES &&
                   (int)GPU_NO_PROMOTION == POLICY_PLAIN,
               "the kernels cannot include the host's headers, and repeat these");

typedef float GpuResult[RESULT_FLOATS];

static GpuRequest *requests_of(const Transfer *transfer) {
    return transfer->port->memory;
}

static GpuResult *results_of(const Transfer *transfer) {
    return (GpuResult *)(requests_of(transfer) + transfer->capacity);
}

bool transfer_open(Transfer *transfer, const GpuContext *context, int capacity, bool is_timed, Error *error) {
    Device *device = context->device;
    const size_t size = (size_t)capacity * (sizeof(GpuRequest) + sizeof(GpuResult));
    *transfer = (Transfer){.device = device,
                           .port = device->ops->open_port(device, size, is_timed, error),
                           .capacity = capacity};
    for (const NetOp *op = context->net->ops; op < context->net->ops + context->net->op_count; op++) {
        if (op->kind == OP_VALUE)
            transfer->value_outputs = op->inputs;
        if (op->kind == OP_POLICY_DENSE || op->kind == OP_POLICY_CONVOLUTION ||
            op->kind == OP_POLICY_ATTENTION)
            transfer->policy_variant = policy_variant_of(op);
    }
    return transfer->port != NULL;
}

void transfer_close(Transfer *transfer) {
    if (transfer->port)
        transfer->device->ops->close_port(transfer->device, transfer->port);
    transfer->port = NULL;
}

static int packed_move(int index, int policy_variant) {
    const PolicyMove *move = policy_move(index);
    if (policy_variant == READ_CONVOLUTION)
        return move->from + 64 * move->plane;
    if (policy_variant == READ_ATTENTION)
        return move->from + 64 * move->to + 4096 * move->promotion;
    return index;
}

void transfer_pack(const Transfer *transfer, int place, const EvalRequest *request) {
    GpuRequest *packed = &requests_of(transfer)[place];
    memcpy(packed->squares, request->planes.squares, sizeof packed->squares);
    packed->clock = request->planes.clock;
    packed->move_count = request->move_count;
    for (int i = 0; i < request->move_count; i++)
        packed->moves[i] = (uint16_t)packed_move(request->policy_indices[i], transfer->policy_variant);
}

// A pass may be larger than its part of the batch. The spare places hold older requests or empty ones, whose
// results nobody reads.
bool transfer_submit(Transfer *transfer, const Pipeline *pipeline, int stream, int count, Error *error) {
    const DeviceOps *ops = transfer->device->ops;
    Stream *queue = pipeline->context->streams[stream];
    const DeviceMemory *slots = pipeline->slots[stream];
    for (int first = 0, passes = divide_up(count, pipeline->capacity); passes > 0; passes--) {
        const int part = divide_up(count - first, passes);
        ops->upload(queue, slots[SLOT_REQUESTS], requests_of(transfer) + first,
                    (size_t)part * sizeof(GpuRequest));
        pipeline_enqueue(pipeline, stream, pipeline_batch_size(pipeline, part));
        ops->download(queue, results_of(transfer) + first, slots[SLOT_RESULTS],
                      (size_t)part * sizeof(GpuResult));
        first += part;
    }
    ops->mark(queue, transfer->port);
    return !queue->failed || FAIL(error, "%s", queue->error.message);
}

void transfer_unpack(const Transfer *transfer, int place, EvalResult *result) {
    const float *outputs = results_of(transfer)[place];
    eval_set_value(result, outputs + RESULT_VALUE, transfer->value_outputs);
    result->m = outputs[RESULT_MOVES_LEFT];
    result->error = outputs[RESULT_ERROR];
    memcpy(result->logits, outputs + RESULT_LOGITS,
           (size_t)requests_of(transfer)[place].move_count * sizeof(float));
}
