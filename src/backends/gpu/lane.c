// A batch's way to the device and back. A lane's port holds its requests, and after them its results.
#include <string.h>

#include "backends/gpu/execute.h"
#include "backends/gpu/gpu.h"
#include "net/policy.h"

_Static_assert((int)GPU_PLANES == INPUT_PLANES && (int)GPU_BOARD_PLANES == BOARD_PLANES &&
                   (int)GPU_CLOCK_PLANE == CLOCK_PLANE && (int)GPU_MAX_MOVES == MAX_MOVES &&
                   (int)GPU_NO_PROMOTION == POLICY_PLAIN,
               "the kernels cannot include the host's headers, and repeat these");

typedef float GpuResult[RESULT_FLOATS];

static GpuRequest *requests_of(const Lane *lane) {
    return ((Port *)lane->state)->memory;
}

static GpuResult *results_of(const Lane *lane) {
    return (GpuResult *)(requests_of(lane) + lane->batch.capacity);
}

bool gpu_open_lane(Lane *lane, Error *error) {
    Gpu *gpu = lane->backend->state;
    const size_t size = (size_t)lane->batch.capacity * (sizeof(GpuRequest) + sizeof(GpuResult));
    monitor_enter(&gpu->monitor);
    lane->state = gpu->device->ops->open_port(gpu->device, size, error);
    monitor_leave(&gpu->monitor);
    return lane->state != NULL;
}

void gpu_close_lane(Lane *lane) {
    Gpu *gpu = lane->backend->state;
    monitor_enter(&gpu->monitor);
    if (lane->state)
        gpu->device->ops->close_port(gpu->device, lane->state);
    monitor_leave(&gpu->monitor);
}

static void pack_request(const EvalRequest *request, int policy_variant, GpuRequest *packed) {
    memcpy(packed->squares, request->planes.squares, sizeof packed->squares);
    packed->clock = request->planes.clock;
    packed->move_count = request->move_count;
    for (int i = 0; i < request->move_count; i++) {
        const PolicyMove *move = policy_move(request->policy_indices[i]);
        packed->moves[i] = (uint16_t)(policy_variant == READ_DENSE ? request->policy_indices[i]
                                      : policy_variant == READ_CONVOLUTION
                                          ? move->from + 64 * move->plane
                                          : move->from + 64 * move->to + 4096 * move->promotion);
    }
}

typedef struct Pass {
    const GpuNet *net;
    Stream *stream;
    int positions;
} Pass;

static void enqueue_pass(void *context) {
    const Pass *pass = context;
    gpu_enqueue(pass->net, pass->stream, pass->positions);
}

// Rounding the size up bounds the number of graphs. The extra places hold older requests, or empty ones.
static void run_pass(const Gpu *gpu, Stream *stream, const GpuRequest *requests, GpuResult *results,
                     int count) {
    const DeviceOps *ops = gpu->device->ops;
    const int step = !gpu->device->records_graphs ? 1 : count <= 64 ? 4 : 8;
    Pass pass = {&gpu->net, stream, MIN(round_up(MAX(count, gpu->min_batch), step), gpu->max_batch)};
    ops->upload(stream, stream->requests, requests, (size_t)count * sizeof *requests);
    if (gpu->device->records_graphs)
        ops->replay(stream, pass.positions, enqueue_pass, &pass);
    else
        enqueue_pass(&pass);
    ops->download(stream, results, stream->results, (size_t)count * sizeof *results);
}

bool gpu_submit(Lane *lane, Error *error) {
    Gpu *gpu = lane->backend->state;
    const Batch *batch = &lane->batch;
    for (int i = 0; i < batch->count; i++)
        pack_request(&batch->requests[i], gpu->net.policy_variant, &requests_of(lane)[i]);

    monitor_enter(&gpu->monitor);
    Stream *stream = gpu->streams[gpu->turn++ % (unsigned)gpu->stream_count];
    for (int first = 0, passes = divide_up(batch->count, gpu->max_batch); passes > 0; passes--) {
        const int count = divide_up(batch->count - first, passes);
        run_pass(gpu, stream, requests_of(lane) + first, results_of(lane) + first, count);
        first += count;
    }
    gpu->device->ops->mark(stream, lane->state);
    const bool ok = !stream->failed || FAIL(error, "%s", stream->error.message);
    monitor_leave(&gpu->monitor);
    return ok;
}

BatchStatus gpu_wait(Lane *lane, Error *error) {
    const Gpu *gpu = lane->backend->state;
    if (!gpu->device->ops->await(gpu->device, lane->state, error))
        return BATCH_FAILED;
    for (int i = 0; i < lane->batch.count; i++) {
        const float *outputs = results_of(lane)[i];
        EvalResult *result = &lane->batch.results[i];
        eval_set_value(result, outputs + RESULT_VALUE, gpu->net.value_outputs);
        result->m = outputs[RESULT_MOVES_LEFT];
        result->error = outputs[RESULT_ERROR];
        memcpy(result->logits, outputs + RESULT_LOGITS,
               (size_t)lane->batch.requests[i].move_count * sizeof(float));
    }
    return BATCH_DONE;
}
