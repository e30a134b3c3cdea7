// Runs the race, loads its winner, and makes that the path that plays. The work comes in small parts, so that
// a search never has to wait for it.
#include <string.h>

#include "backends/gpu/gpu.h"

void gpu_describe(Backend *backend) {
    const Gpu *gpu = backend->state;
    backend->can_refine = !gpu->racer.has_ended || (gpu->pipeline && pipeline_lacks_graphs(gpu->pipeline));
    if (!gpu->pipeline)
        return;
    const Path *path = &gpu->pipeline->path;
    char fast_paths[256] = "";
    candidates_describe(path->on & ~ONLY(CANDIDATE_FP16), fast_paths, sizeof fast_paths);
    backend->is_reduced = path_has(path, CANDIDATE_FP16);
    backend->details[0] = '\0';
    text_append(backend->details, sizeof backend->details, "%s, %s%s%s", gpu->context.device->name,
                backend->is_reduced ? "fp16" : "fp32", *fast_paths ? "; " : "", fast_paths);
    if (gpu->has_fixed_batch_size)
        backend->batch_size = gpu->rules.start.batch_size;
    else
        backend->batch_size = MIN(path->batch_size, gpu->pipeline->capacity);
}

void gpu_report(const Backend *backend, Notifier lines) {
    const Gpu *gpu = backend->state;
    race_record_report(&gpu->racer.record, &gpu->rules, gpu->context.device->candidates.offered, lines);
}

static void discard_next(Gpu *gpu) {
    pipeline_free(gpu->next);
    gpu->next = NULL;
    gpu->must_load_late = false;
}

void gpu_stop_refining(Gpu *gpu) {
    racer_stop(&gpu->racer);
    discard_next(gpu);
    gpu->is_next_decided = true;
}

static bool paths_are_equal(const Path *a, const Path *b) {
    return a->on == b->on && a->batch_size == b->batch_size &&
           memcmp(a->int8_ops, b->int8_ops, sizeof a->int8_ops) == 0 &&
           memcmp(a->algorithms, b->algorithms, sizeof a->algorithms) == 0;
}

static void stay_on_path(Gpu *gpu, const Error *error) {
    notify(gpu->context.notifier, "WARNING: the GPU stays on its present path: %s", error->message);
    discard_next(gpu);
    context_recover(&gpu->context);
}

static void load_next_part(Gpu *gpu) {
    Error error;
    const LoadStatus status = pipeline_load_part(gpu->next, false, &error);
    if (status == LOAD_FAILED) {
        stay_on_path(gpu, &error);
    } else if (status == LOAD_NO_MEMORY) {
        discard_next(gpu);
        gpu->must_load_late = true;
    }
}

bool gpu_refine(Backend *backend, const atomic_bool *interrupt) {
    Gpu *gpu = backend->state;
    gpu->racer.progress = backend->progress;
    if (!racer_run(&gpu->racer, interrupt))
        return false;
    if (!gpu->is_next_decided && gpu->pipeline &&
        !paths_are_equal(&gpu->racer.record.path, &gpu->pipeline->path))
        gpu->next = pipeline_create(&gpu->context, &gpu->racer.record.path, &(Error){0});
    gpu->is_next_decided = true;
    while (!(interrupt && *interrupt)) {
        Pipeline *coming = gpu->next ? gpu->next : gpu->pipeline;
        if (gpu->next && !gpu->next->capacity)
            load_next_part(gpu);
        else if (coming && pipeline_lacks_graphs(coming))
            pipeline_record_next(coming);
        else
            return true;
    }
    return false;
}

void gpu_adopt(Backend *backend) {
    Gpu *gpu = backend->state;
    Error error;
    if (gpu->next && !gpu_check(gpu, gpu->next, &error))
        stay_on_path(gpu, &error);
    if (gpu->next) {
        pipeline_free(gpu->pipeline);
        gpu->pipeline = gpu->next;
        gpu->next = NULL;
    } else if (gpu->must_load_late) {
        const Path present = gpu->pipeline->path;
        if (!gpu_switch(gpu, &gpu->racer.record.path, &error))
            gpu_switch(gpu, &present, &error);
    }
    discard_next(gpu);
    // If the race found even the starting path wrong, no path is known to be right. Then the next batch
    // fails, and the next start refuses the card.
    if (gpu->racer.record.outcomes[STARTING_PATH].verdict == VERDICT_WRONG) {
        pipeline_free(gpu->pipeline);
        gpu->pipeline = NULL;
    }
    gpu_describe(backend);
}

void gpu_rerun_race(Gpu *gpu, double seconds, Notifier progress) {
    Racer *racer = &gpu->racer;
    gpu_stop_refining(gpu);
    race_record_init(&racer->record, &gpu->rules);
    race_record_save(&racer->record, racer->key);
    racer->has_ended = gpu->is_next_decided = false;
    racer->raced_ms = 0;
    racer->seconds = seconds;
    racer->progress = progress;
    racer_run(racer, NULL);
}
