// Starting a GPU backend: its keys, the first path, and the check against the CPU.
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "backends/gpu/gpu.h"
#include "os/clock.h"

enum { SMALL_BATCH = 4, START_RECORDING_MS = 500 };

bool gpu_check(Gpu *gpu, Pipeline *pipeline, Error *error) {
    const int full = pipeline_full_size(pipeline);
    const int small = pipeline_batch_size(pipeline, SMALL_BATCH);
    if (!pipeline_record(pipeline, full))
        notify(gpu->context.notifier, "WARNING: a CUDA graph cannot be recorded; going on without");
    if (trial_check(&gpu->trial, pipeline, full, START_LIMIT, error) == CHECK_PASSED &&
        (small >= full || trial_check(&gpu->trial, pipeline, small, START_LIMIT, error) == CHECK_PASSED))
        return true;
    const bool is_half = path_has(&pipeline->path, CANDIDATE_FP16);
    error_prefix(error, "%s fails its self-test in %s; %s", gpu->context.device->name,
                 is_half ? "fp16" : "fp32",
                 is_half ? "try precision=fp32" : "update its driver, or use the cpu backend");
    return false;
}

// Loads a path in place of the one that plays. The old pipeline is freed after the new one's weights are
// loaded, and before its buffers are. So weights that both use stay on the card, and the buffers never take
// memory twice. If even the weights do not fit, it tries again with the old pipeline gone.
static Pipeline *load_in_place(Gpu *gpu, const Path *path, Error *error) {
    Pipeline *pipeline = pipeline_create(&gpu->context, path, error);
    LoadStatus status = pipeline ? LOAD_UNFINISHED : LOAD_FAILED;
    while (status == LOAD_UNFINISHED && pipeline->loaded_count < pipeline->plan.count)
        status = pipeline_load_part(pipeline, true, error);
    const bool was_crowded = status == LOAD_NO_MEMORY && gpu->pipeline;
    pipeline_free(gpu->pipeline);
    gpu->pipeline = NULL;
    if (status == LOAD_UNFINISHED && pipeline_load_part(pipeline, true, error) == LOAD_READY)
        return pipeline;
    pipeline_free(pipeline);
    return was_crowded ? load_in_place(gpu, path, error) : NULL;
}

bool gpu_switch(Gpu *gpu, const Path *path, Error *error) {
    context_recover(&gpu->context);
    Pipeline *pipeline = load_in_place(gpu, path, error);
    if (pipeline && gpu_check(gpu, pipeline, error))
        gpu->pipeline = pipeline;
    else
        pipeline_free(pipeline);
    return gpu->pipeline != NULL;
}

// Loads the first path that works, of these: the one that an earlier race chose, the plain one, and the plain
// one in fp32 unless the user has forced fp16.
static bool start(Gpu *gpu, Error *error) {
    RaceRecord *record = &gpu->racer.record;
    const Outcome *verdict = &record->outcomes[STARTING_PATH];
    if (verdict->verdict == VERDICT_WRONG)
        return FAIL(error, "%s has failed its race: %s; update its driver, or run leeward tune to try again",
                    gpu->context.device->name, verdict->detail);
    if (gpu_switch(gpu, &record->path, error))
        return true;
    if (record->path.on & ~gpu->rules.start.on) {
        notify(gpu->context.notifier, "falling back to the plain path: %s", error->message);
        const CandidateSet safe = gpu_plain_part(gpu, record->path.on);
        race_record_suspect(record, safe, safe, NULL);
        race_record_save(record, gpu->racer.key);
        if (gpu_switch(gpu, &record->path, error))
            return true;
    }
    Path in_fp32 = record->path;
    in_fp32.on = candidates_without(gpu->context.device->candidates, in_fp32.on, CANDIDATE_FP16);
    if (in_fp32.on == record->path.on || (gpu->rules.keys.forced & ~in_fp32.on))
        return false;
    notify(gpu->context.notifier, "falling back to fp32: %s", error->message);
    record->path = in_fp32;
    race_record_judge(record, CANDIDATE_FP16, VERDICT_INEXACT, "it fails the self-test");
    return gpu_switch(gpu, &in_fp32, error);
}

static bool read_sizes(Gpu *gpu, KeyList keys, Error *error) {
    GpuContext *context = &gpu->context;
    int *batch_size = &gpu->rules.start.batch_size;
    bool has_several_streams = context->device->stream_count > 1;
    gpu->has_fixed_batch_size = keys_text(keys, "minibatch-size", &(Text){0});
    context->max_batch = 2 * *batch_size; // Larger passes are no faster.
    if (!keys_flag(keys, "multi_stream", &has_several_streams, error) ||
        !keys_integer(keys, "min_batch", 1, MAX_BATCH, &context->min_batch, error) ||
        !keys_integer(keys, "batch_size", 1, INT_MAX, &context->max_batch, error) ||
        !keys_integer(keys, "max_batch", 1, INT_MAX, &context->max_batch, error) ||
        !keys_integer(keys, "minibatch-size", 1, MAX_BATCH, batch_size, error))
        return false;
    context->stream_count = has_several_streams ? MAX_STREAMS : 1;
    context->max_batch = MIN(context->max_batch, MAX_BATCH);
    if (gpu->has_fixed_batch_size && !(gpu->rules.keys.forced & ONLY(CANDIDATE_WHOLE_WAVES)))
        gpu->rules.keys.forbidden |= ONLY(CANDIDATE_WHOLE_WAVES);
    return true;
}

// The race's process opens the same backend, with the same keys.
static bool prepare_racer(Gpu *gpu, const Backend *backend, const BackendConfig *config, Error *error) {
    Racer *racer = &gpu->racer;
    const CandidateSet open = gpu->context.device->candidates.offered & ~gpu->rules.keys.forbidden;
    racer->key = race_record_key(&gpu->context, &gpu->rules);
    racer->backend = backend->ops->name;
    racer->seconds = INFINITY;
    bool forgets = false;
    if (!keys_real(config->keys, "race_seconds", 0, 1e6, &racer->seconds, error) ||
        !keys_flag(config->keys, FORGET_RACE_KEY, &forgets, error))
        return false;
    racer->notifier = config->notifier;
    text_append(racer->options, sizeof racer->options, RACE_KEY "=true");
    keys_flatten(config->keys, "backend", racer->options, sizeof racer->options);
    text_append(racer->weights, sizeof racer->weights, "%s", config->net_path ? config->net_path : "");
    race_record_init(&racer->record, &gpu->rules);
    if (!forgets)
        race_record_load(&racer->record, racer->key);
    const bool has_work = (open & (~gpu->rules.start.on | MEASURED_CANDIDATES)) != 0;
    racer->has_ended = racer->record.is_complete || !has_work || !config->net_path || racer->seconds == 0;
    return true;
}

// Whether `auto` should prefer the GPU. It compares both before they are tuned, which is fair: calibration
// speeds the CPU up by about as much as the race does the GPU.
static bool outruns_cpu(Backend *backend, Error *error) {
    Gpu *gpu = backend->state;
    backend->measured_rate = trial_rate(&gpu->trial, gpu->pipeline, pipeline_full_size(gpu->pipeline), error);
    return backend->measured_rate > 0 && reference_is_outrun(&gpu->trial.reference, gpu->context.device->name,
                                                             backend->measured_rate, error);
}

bool gpu_open(Backend *backend, const BackendConfig *config, Device *device, GpuPrecision precision,
              Error *error) {
    if (!device)
        return false;
    Gpu *gpu = backend->state = calloc(1, sizeof *gpu);
    if (!gpu) {
        device->ops->close(device);
        return FAIL(error, "out of memory");
    }
    GpuContext *context = &gpu->context;
    *context = (GpuContext){.device = device, .notifier = config->notifier};
    monitor_init(&gpu->monitor);
    bool is_for_race = false;
    if (!gpu_read_rules(&gpu->rules, device, config->keys, precision, error) ||
        !read_sizes(gpu, config->keys, error) || !keys_flag(config->keys, RACE_KEY, &is_for_race, error))
        return false;
    if (is_for_race) {
        context->stream_count = 1; // It shares the card's memory with the engine.
        return context_open(context, config->net, error);
    }
    if (!context_open(context, config->net, error) ||
        !trial_open(&gpu->trial, context, START_POSITIONS, NULL, error) ||
        !prepare_racer(gpu, backend, config, error))
        return false;
    if (!start(gpu, error) || (config->is_automatic && !outruns_cpu(backend, error)))
        return false;
    if (gpu->pipeline->capacity < context->max_batch)
        notify(config->notifier, "the memory of %s has room for batches of %d, not %d", device->name,
               gpu->pipeline->capacity, context->max_batch);
    // Small batches gain most from a graph, and a host that plays a match leaves no idle time before it.
    for (const double end = clock_ms() + START_RECORDING_MS;
         pipeline_lacks_graphs(gpu->pipeline) && clock_ms() < end;)
        pipeline_record_next(gpu->pipeline);
    backend->threads = 2; // One gathers a batch while the other's is being computed.
    backend->refines_slowly = true;
    gpu_describe(backend);
    // A forced candidate must play from the first batch on, so if it needs the race's measurements, race now.
    if (gpu->rules.keys.forced & MEASURED_CANDIDATES)
        backend_settle(backend, (Notifier){0});
    return true;
}

void gpu_close(Backend *backend) {
    Gpu *gpu = backend->state;
    if (!gpu)
        return;
    gpu_stop_refining(gpu);
    pipeline_free(gpu->pipeline);
    trial_close(&gpu->trial);
    context_close(&gpu->context);
    monitor_destroy(&gpu->monitor);
    free(gpu);
}
