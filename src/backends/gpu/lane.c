// A search's batches on a GPU, and the step down to a safer path when one comes out wrong.
#include <stdlib.h>

#include "backends/gpu/gpu.h"

typedef struct GpuLane {
    Transfer transfer;
    int steps_down; // The backend's count of steps down, when the batch was sent.
} GpuLane;

bool gpu_open_lane(Lane *lane, Error *error) {
    Gpu *gpu = lane->backend->state;
    GpuLane *self = lane->state = calloc(1, sizeof *self);
    if (!self)
        return FAIL(error, "out of memory");
    monitor_enter(&gpu->monitor);
    const bool ok = transfer_open(&self->transfer, &gpu->context, lane->batch.capacity, false, error);
    monitor_leave(&gpu->monitor);
    return ok;
}

void gpu_close_lane(Lane *lane) {
    Gpu *gpu = lane->backend->state;
    GpuLane *self = lane->state;
    monitor_enter(&gpu->monitor);
    if (self)
        transfer_close(&self->transfer);
    monitor_leave(&gpu->monitor);
    free(self);
}

// Notes in the race's record that the candidates `on` failed where the set `safe` works. The race at the next
// start finds out which candidate it was. What the user has forced is never ruled out.
static void remember_failure(Gpu *gpu, CandidateSet on, CandidateSet safe, const EvalRequest *position) {
    RaceRecord *record = &gpu->racer.record;
    const CandidateSet plain = gpu_plain_part(gpu, on);
    const bool blames_fp16 = (plain & ~safe & ONLY(CANDIDATE_FP16)) && !(gpu->rules.keys.forced & ~safe);
    if (blames_fp16) {
        race_record_suspect(record, safe, safe, NULL);
        race_record_judge(record, CANDIDATE_FP16, VERDICT_FAILED_IN_PLAY, "an output was not finite");
    } else if (safe == plain && on != plain) {
        race_record_suspect(record, on, plain, position);
    } else {
        return;
    }
    race_record_save(record, gpu->racer.key);
}

// A fast path may have caused the device's failure. This process may have lost the card for good, but the
// record makes the next start use the plain path.
static void note_device_failure(Gpu *gpu) {
    if (!gpu->pipeline || gpu->has_failed)
        return;
    gpu->has_failed = true;
    gpu_stop_refining(gpu);
    remember_failure(gpu, gpu->pipeline->path.on, gpu_plain_part(gpu, gpu->pipeline->path.on), NULL);
}

bool gpu_submit(Lane *lane, Error *error) {
    Gpu *gpu = lane->backend->state;
    GpuLane *self = lane->state;
    const Batch *batch = &lane->batch;
    for (int i = 0; i < batch->count; i++)
        transfer_pack(&self->transfer, i, &batch->requests[i]);

    monitor_enter(&gpu->monitor);
    const int stream = (int)(gpu->turn++ % (unsigned)gpu->context.stream_count);
    self->steps_down = gpu->steps_down;
    bool ok = false;
    if (gpu->pipeline)
        ok = transfer_submit(&self->transfer, gpu->pipeline, stream, batch->count, error);
    else
        error_set(error, "no path is right on %s", gpu->context.device->name);
    if (!ok)
        note_device_failure(gpu);
    monitor_leave(&gpu->monitor);
    return ok;
}

// Returns a request whose result is not finite, or NULL.
static const EvalRequest *unpack_results(Lane *lane) {
    const GpuLane *self = lane->state;
    const Batch *batch = &lane->batch;
    for (int i = 0; i < batch->count; i++) {
        transfer_unpack(&self->transfer, i, &batch->results[i]);
        if (!result_is_finite(&batch->results[i], batch->requests[i].move_count))
            return &batch->requests[i];
    }
    return NULL;
}

// Moves to a safer path after an output that is not finite. The first step is to the plain path, which needs
// little that is not on the card already. The second is to fp32 with no candidate at all, even if the user
// has forced one: it matters more that the search goes on.
static bool step_down(Gpu *gpu, Error *error) {
    if (!gpu->pipeline)
        return FAIL(error, "no path is right on %s", gpu->context.device->name);
    Path path = gpu->pipeline->path;
    const CandidateSet failed = path.on;
    path.on = gpu_plain_part(gpu, failed);
    if (path.on == failed) // It was on the plain path already.
        path.on = 0;
    if (!failed)
        return FAIL(error, "the net's output on %s is not finite", gpu->context.device->name);
    char dropped[256] = "";
    candidates_describe(failed & ~path.on, dropped, sizeof dropped);
    notify(gpu->context.notifier, "WARNING: an output of %s is not finite; it goes on without %s",
           gpu->context.device->name, dropped);
    gpu_stop_refining(gpu);
    gpu->steps_down++;
    if (!gpu->before_steps)
        gpu->before_steps = failed;
    return gpu_switch(gpu, &path, error);
}

// Several lanes may meet the same fault, and only the first steps down for it.
static bool recover(Lane *lane, Error *error) {
    Gpu *gpu = lane->backend->state;
    const GpuLane *self = lane->state;
    monitor_enter(&gpu->monitor);
    const bool ok = self->steps_down != gpu->steps_down || step_down(gpu, error);
    monitor_leave(&gpu->monitor);
    return ok && gpu_submit(lane, error);
}

BatchStatus gpu_wait(Lane *lane, Error *error) {
    Gpu *gpu = lane->backend->state;
    Device *device = gpu->context.device;
    const GpuLane *self = lane->state;
    const EvalRequest *hard_position = NULL;
    bool is_done = false;
    while (!is_done && device->ops->await(device, self->transfer.port, error)) {
        const EvalRequest *failed = unpack_results(lane);
        is_done = !failed;
        if (failed && !recover(lane, error))
            return BATCH_FAILED;
        if (failed)
            hard_position = failed;
    }
    if (is_done && !hard_position)
        return BATCH_DONE;

    // The earlier path is blamed only now, when a safer one has got the same batch right.
    monitor_enter(&gpu->monitor);
    if (!is_done)
        note_device_failure(gpu);
    else if (gpu->before_steps && gpu->pipeline)
        remember_failure(gpu, gpu->before_steps, gpu->pipeline->path.on, hard_position);
    gpu->before_steps = 0;
    monitor_leave(&gpu->monitor);
    return is_done ? BATCH_DONE : BATCH_FAILED;
}
