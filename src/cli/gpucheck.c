// One report on a GPU, to attach to a bug: every candidate checked and timed, the library's bare products,
// a short search, and the providers of ONNX Runtime beside all that. It needs no file, since it makes its
// nets in memory. Each backend has a child process for each net.
#include <stdio.h>
#include <string.h>

#include "backends/gpu/gpu.h"
#include "backends/onnx/provider.h"
#include "backends/samples.h"
#include "cli/isolate.h"
#include "cli/modes.h"
#include "cli/survey.h"
#include "os/clock.h"
#include "os/resources.h"

static const char *const NETS[] = {SYNTHETIC_NET("bt4"), SYNTHETIC_NET("15x192")};

// What the steps after the race need of a net's time limit.
enum { SEARCH_MS = 3000, SECONDS_AFTER_RACE = 15 };

enum { PROVIDER_TIMING_MS = 1000 };

// A task sends this line for the parent alone, with the backend's name and its search's evaluations per
// second.
#define RESULT_MARK "result: "

#define NO_GPU "there is no GPU that this build can use"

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

static bool search_briefly(Settings *settings, double backend_rate, Notifier lines, Error *error) {
    settings->bench = (BenchSettings){.nodes = -1, .movetime = SEARCH_MS, .position_count = 1};
    SearchRates rates;
    if (!measure_search(settings, SIGNS_OF_LIFE, &rates, error))
        return false;
    notify(lines, "Search: %.0f nodes/s, %.0f evaluations/s, which is %.0f%% of the backend's speed",
           rates.nodes, rates.evaluations, 100 * rates.evaluations / backend_rate);
    notify(lines, RESULT_MARK "%s %f", settings->backend.name, rates.evaluations);
    return true;
}

// Opening it is its check against the CPU.
static bool check_provider(Settings *settings, Notifier lines, Error *error) {
    Backend *backend = backend_open(&settings->backend, lines, error);
    if (!backend)
        return false;
    const double rate = backend_measure_rate(backend, backend->batch_size, PROVIDER_TIMING_MS, error);
    if (rate > 0)
        notify(lines, "Speed: %.0f evaluations/s in batches of %d", rate, backend->batch_size);
    backend_close(backend);
    return rate > 0 && search_briefly(settings, rate, lines, error);
}

static bool is_gpu_provider(const BackendOps *ops) {
    return ops && ops->runs_onnx && ops->gpu_memory;
}

bool check_gpu_task(Settings *settings, const char *argument, Notifier lines, Error *error) {
    const double start = clock_ms();
    double seconds = 0;
    text_to_real(text_of(argument), &seconds);
    if (is_gpu_provider(backend_named(text_of(settings->backend.name), error)))
        return check_provider(settings, lines, error);
    if (strcmp(settings->backend.name, AUTO_BACKEND) == 0) {
        const BackendOps *ops = first_gpu_backend();
        if (!ops)
            return FAIL(error, NO_GPU);
        text_copy(text_of(ops->name), settings->backend.name, sizeof settings->backend.name);
    }
    BackendChoice anew = settings->backend;
    backend_choice_add_key(&anew, FORGET_RACE_KEY "=true");
    Backend *backend = backend_open(&anew, lines, error);
    if (!backend)
        return false;
    const Gpu *gpu = gpu_of(backend);
    if (!gpu) {
        error_set(error, "%s is no GPU backend", backend->ops->name);
        backend_close(backend);
        return false;
    }
    const double left = fmax(seconds - SECONDS_AFTER_RACE - (clock_ms() - start) / 1000, seconds / 4);
    const double rate = race_and_time(backend, left, lines, error);
    RaceRecord record = gpu->racer.record;
    const CacheKey key = gpu->racer.key;
    backend_close(backend);
    // The search plays the path that the race has stored, and does not go on with a race that has run out of
    // time.
    backend_choice_add_key(&settings->backend, "race_seconds=0");
    if (rate == 0 || !search_briefly(settings, rate, lines, error))
        return false;
    race_record_load(&record, key); // A failure in the search is stored there.
    if (record.suspects || race_record_has_fault(&record))
        return FAIL(error, "a fast path is faulty; the engine plays without it");
    return record.outcomes[STARTING_PATH].verdict == VERDICT_FASTER ||
           FAIL(error, "the plain path has not passed at every batch size");
}

// What the checks of one net have found.
typedef struct NetVerdict {
    int failures, timed_backends;
    char fastest[64];
    double fastest_rate;
    Error *last_failure;
} NetVerdict;

static void receive_line(void *context, const char *line) {
    NetVerdict *verdict = context;
    Text rest = text_of(line);
    if (!text_strip_prefix(&rest, RESULT_MARK)) {
        notify(INDENTED_LINES, "%s", line);
        return;
    }
    const Text name = text_next_part(&rest, ' ');
    double rate = 0;
    verdict->timed_backends++;
    if (text_to_real(rest, &rate) && rate >= verdict->fastest_rate) {
        verdict->fastest_rate = rate;
        text_copy(name, verdict->fastest, sizeof verdict->fastest);
    }
}

// If other backends follow, it is no failure that this one has no GPU.
static void check_backend(const Settings *settings, bool is_alone, NetVerdict *verdict) {
    char seconds[16];
    Error error;
    snprintf(seconds, sizeof seconds, "%d", settings->bench.tune_seconds);
    if (run_isolated("check-gpu", seconds, settings, BACKEND_SILENCE_SECONDS,
                     (Notifier){receive_line, verdict}, &error) == TASK_DONE)
        return;
    if (!is_alone && strcmp(error.message, NO_GPU) == 0) {
        notify(INDENTED_LINES, "Our own backends have no GPU here.");
        return;
    }
    notify(INDENTED_LINES, "FAILED: %s", error.message);
    verdict->failures++;
    *verdict->last_failure = error;
}

// The GPU backends of ONNX Runtime that start on this machine.
typedef struct Providers {
    const BackendOps *at[PROVIDER_COUNT];
    int count;
} Providers;

// Checks the settings' backend unless `has_own_backend` is false, and then the providers. Returns the
// failures.
static int check_net(const Settings *settings, bool has_own_backend, const Providers *providers,
                     Error *error) {
    static Settings with_provider;
    NetVerdict verdict = {.last_failure = error};
    if (has_own_backend) {
        printf("\nNet %s\n", settings->backend.weights);
        check_backend(settings, !providers->count, &verdict);
    }
    for (int i = 0; i < providers->count; i++) {
        with_provider = *settings;
        text_copy(text_of(providers->at[i]->name), with_provider.backend.name,
                  sizeof with_provider.backend.name);
        printf("\nNet %s on %s\n", settings->backend.weights, with_provider.backend.name);
        check_backend(&with_provider, true, &verdict);
    }
    if (verdict.timed_backends > 1)
        printf("\nRecommended for %s: --backend=%s\n", settings->backend.weights, verdict.fastest);
    return verdict.failures;
}

// A net that does not load counts as one with ops, and its check says what is wrong.
static bool is_onnx_net(const Settings *settings) {
    NetSource source;
    net_source_locate(&source, settings->backend.weights);
    const Net *net = net_source_load(&source, NO_KEYS, &(Error){0});
    const bool is_onnx = net && net->onnx;
    net_source_free(&source);
    return is_onnx;
}

bool run_gpucheck(Settings *settings, Error *error) {
    BackendChoice *choice = &settings->backend;
    const bool has_own_net = *choice->weights && strcmp(choice->weights, AUTODISCOVER) != 0;
    print_version();
    report_libraries(settings);
    Providers providers = {0};
    for (int i = 0; backend_at(i) && strcmp(choice->name, AUTO_BACKEND) == 0; i++)
        if (is_gpu_provider(backend_at(i)) && is_worth_trying(backend_at(i), false, settings))
            providers.at[providers.count++] = backend_at(i);
    int failures = 0;
    if (has_own_net)
        failures = check_net(settings, !providers.count || !is_onnx_net(settings), &providers, error);
    for (int i = 0; i < COUNT_OF(NETS) && !has_own_net; i++) {
        text_copy(text_of(NETS[i]), choice->weights, sizeof choice->weights);
        failures += check_net(settings, true, &providers, error);
    }
    puts(failures ? "\nSomething is wrong. Please attach this report to a bug." : "\nAll is well.");
    return !failures;
}
