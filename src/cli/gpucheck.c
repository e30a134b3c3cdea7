// One report on a GPU, to attach to a bug: every candidate checked and timed, the library's bare products,
// and a short search. It needs no file, since it makes its nets in memory. Each net has a child process.
#include <stdio.h>
#include <string.h>

#include "backends/gpu/gpu.h"
#include "cli/isolate.h"
#include "cli/modes.h"
#include "os/clock.h"
#include "os/resources.h"

static const char *const NETS[] = {SYNTHETIC_NET("bt4"), SYNTHETIC_NET("15x192")};

// What the steps after the race need of a net's time limit.
enum { SEARCH_MS = 3000, SECONDS_AFTER_RACE = 15 };

// Returns the rate of the path that has won, or 0 after a failure.
static double race_and_time(Backend *backend, double seconds, Notifier lines, Error *error) {
    Gpu *gpu = gpu_of(backend);
    notify(lines, "CPU: %.0f evaluations/s, in fp32 on %d cores",
           gpu->trial.reference.core_rate * allowed_cores(), allowed_cores());
    gpu_rerun_race(gpu, seconds, lines);
    backend->can_refine = true;
    backend_settle(backend, SIGNS_OF_LIFE);
    if (!gpu->pipeline) {
        error_set(error, "no path is right");
        return 0;
    }
    const double rate = trial_rate(&gpu->trial, gpu->pipeline, pipeline_full_size(gpu->pipeline), error);
    if (rate == 0)
        return 0;
    notify(lines, "Chosen: %s", backend->details);
    notify(lines, "Speed: %.0f evaluations/s in batches of %d, with %d launches a pass", rate,
           backend->batch_size, gpu->pipeline->plan.count);
    if (gpu->context.device->convolves)
        return rate;
    const double bare_rate = gpu_bare_product_rate(gpu, error);
    if (bare_rate == 0)
        return 0;
    notify(lines, "Bare products: %.0f evaluations/s; the net runs at %.0f%% of that", bare_rate,
           100 * rate / bare_rate);
    return rate;
}

// It plays the path that the race has stored, and does not go on with a race that has run out of time.
static bool search_briefly(Settings *settings, double backend_rate, Notifier lines, Error *error) {
    backend_choice_add_key(&settings->backend, "race_seconds=0");
    settings->bench = (BenchSettings){.nodes = -1, .movetime = SEARCH_MS, .position_count = 1};
    SearchRates rates;
    if (!measure_search(settings, SIGNS_OF_LIFE, &rates, error))
        return false;
    notify(lines, "Search: %.0f nodes/s, %.0f evaluations/s, which is %.0f%% of the backend's speed",
           rates.nodes, rates.evaluations, 100 * rates.evaluations / backend_rate);
    return true;
}

bool check_gpu_task(Settings *settings, const char *argument, Notifier lines, Error *error) {
    const double start = clock_ms();
    double seconds = 0;
    text_to_real(text_of(argument), &seconds);
    if (strcmp(settings->backend.name, AUTO_BACKEND) == 0) {
        const BackendOps *ops = first_gpu_backend();
        if (!ops)
            return FAIL(error, "there is no GPU that this build can use");
        text_copy(text_of(ops->name), settings->backend.name, sizeof settings->backend.name);
    }
    BackendChoice anew = settings->backend;
    backend_choice_add_key(&anew, FORGET_RACE_KEY "=true");
    Backend *backend = backend_open(&anew, lines, error);
    const Gpu *gpu = backend ? gpu_of(backend) : NULL;
    if (backend && !gpu)
        error_set(error, "%s is no GPU backend", backend->ops->name);
    const double left = fmax(seconds - SECONDS_AFTER_RACE - (clock_ms() - start) / 1000, seconds / 4);
    const double rate = gpu ? race_and_time(backend, left, lines, error) : 0;
    RaceRecord record = gpu ? gpu->racer.record : (RaceRecord){0};
    const CacheKey key = gpu ? gpu->racer.key : (CacheKey){0};
    backend_close(backend);
    if (rate == 0 || !search_briefly(settings, rate, lines, error))
        return false;
    race_record_load(&record, key); // A failure in the search is stored there.
    if (record.suspects || race_record_has_fault(&record))
        return FAIL(error, "a fast path is faulty; the engine plays without it");
    return record.outcomes[STARTING_PATH].verdict == VERDICT_FASTER ||
           FAIL(error, "the plain path has not passed at every batch size");
}

bool run_gpucheck(Settings *settings, Error *error) {
    const bool has_own_net =
        *settings->backend.weights && strcmp(settings->backend.weights, AUTODISCOVER) != 0;
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%d", settings->bench.tune_seconds);
    print_version();
    report_libraries(settings);
    int failures = 0;
    for (int i = 0; i < (has_own_net ? 1 : COUNT_OF(NETS)); i++) {
        if (!has_own_net)
            text_copy(text_of(NETS[i]), settings->backend.weights, sizeof settings->backend.weights);
        printf("\nNet %s\n", settings->backend.weights);
        if (run_isolated("check-gpu", seconds, settings, BACKEND_SILENCE_SECONDS, INDENTED_LINES, error) !=
            TASK_DONE) {
            notify(INDENTED_LINES, "FAILED: %s", error->message);
            failures++;
        }
    }
    puts(failures ? "\nSomething is wrong. Please attach this report to a bug." : "\nAll is well.");
    return !failures;
}
