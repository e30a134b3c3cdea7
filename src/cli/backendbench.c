// Times the backend alone, from encoding the positions to their priors, and prints lc0's table.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "backends/samples.h"
#include "cli/modes.h"
#include "os/clock.h"

enum { MAX_TIMINGS = 1 << 16 };

typedef struct BenchThread {
    const Settings *settings;
    const Sample *samples;
    int sample_count, batch_size, batches;
    Lane *lane;
    double *timings; // In milliseconds, of the first MAX_TIMINGS batches. NULL on all threads but one.
    bool failed;
    Error error;
} BenchThread;

static void run_batches(void *item) {
    BenchThread *worker = item;
    const SearchParams *params = &worker->settings->search;
    Batch *batch = &worker->lane->batch;
    for (int i = 0, next = 0; i < worker->batches && !worker->failed; i++) {
        const double start = clock_ms();
        for (batch->count = 0; batch->count < worker->batch_size; next = (next + 1) % worker->sample_count)
            lane_add(worker->lane, &worker->samples[next].game, &worker->samples[next].moves,
                     params->history_fill)
                ->may_be_fast = true;
        worker->failed = lane_evaluate(worker->lane, &worker->error) != BATCH_DONE;
        float priors[MAX_MOVES];
        for (int j = 0; j < batch->count && !worker->failed; j++)
            eval_priors(&batch->results[j], batch->requests[j].move_count, params->policy_temperature,
                        priors);
        if (worker->timings && i < MAX_TIMINGS)
            worker->timings[i] = clock_ms() - start;
    }
}

static bool run_round(BenchThread *workers, int threads, int batch_size, int batches, Error *error) {
    for (int i = 0; i < threads; i++) {
        workers[i].batch_size = batch_size;
        workers[i].batches = batches;
    }
    thread_run_each(run_batches, workers, sizeof *workers, threads);
    for (int i = 0; i < threads; i++)
        if (workers[i].failed)
            return FAIL(error, "%s", workers[i].error.message);
    return true;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The mean rate is by the wall clock, over all threads. The spread is that of one thread's batches.
static void print_row(const BenchThread *worker, int threads, double wall_ms) {
    const int count = MIN(worker->batches, MAX_TIMINGS);
    const double positions = 1000.0 * worker->batch_size * threads; // Divided by milliseconds, it is a rate.
    double *timings = worker->timings;
    const double first = timings[0];
    double mean = 0;
    double squares = 0;
    for (int i = 0; i < count; i++)
        mean += timings[i] / count;
    for (int i = 0; i < count; i++)
        squares += (timings[i] - mean) * (timings[i] - mean);
    const double deviation = sqrt(squares / MAX(count - 1, 1));
    qsort(timings, (size_t)count, sizeof *timings, compare_doubles);
    printf("%4d, %8.1f, %7.4g, %6.4f, %6.4f, %7.0f, %7.0f, %7.0f, %9.4f, %10.4f\n", worker->batch_size,
           positions * worker->batches / wall_ms, mean, deviation, deviation / mean, positions / timings[0],
           positions / timings[count / 2], positions / timings[count - 1], first, first);
    fflush(stdout);
}

static bool time_sizes(const BenchSettings *bench, BenchThread *workers, int threads, Error *error) {
    if (!run_round(workers, threads, bench->first_batch_size, 1, error)) // A warm-up, which is not timed.
        return false;
    puts("size, mean nps, mean ms,   sdev,     cv, max nps,  median, min nps, first max, first mean");
    for (int size = bench->first_batch_size; size <= bench->last_batch_size; size += bench->batch_step) {
        const double start = clock_ms();
        if (!run_round(workers, threads, size, bench->batches, error))
            return false;
        print_row(workers, threads, clock_ms() - start);
    }
    return true;
}

static bool time_backend(const Settings *settings, const Sample *samples, int sample_count, Error *error) {
    Backend *backend = backend_open(&settings->backend, STDERR_NOTICES, error);
    if (!backend)
        return false;
    backend_settle(backend, STDERR_NOTICES);
    const int threads = backend_thread_count(backend, settings->search.threads);
    BenchThread *workers = calloc((size_t)threads, sizeof *workers);
    double *timings = calloc(MAX_TIMINGS, sizeof *timings);
    bool ok = (workers && timings) || FAIL(error, "out of memory");
    for (int i = 0; ok && i < threads; i++) {
        workers[i] = (BenchThread){.settings = settings,
                                   .samples = samples,
                                   .sample_count = sample_count,
                                   .timings = i ? NULL : timings};
        workers[i].lane = backend_lane(backend, i, settings->bench.last_batch_size, error);
        ok = workers[i].lane != NULL;
    }
    if (ok)
        notify(STDERR_NOTICES, "threads: %d", threads);
    ok = ok && time_sizes(&settings->bench, workers, threads, error);
    free(timings);
    free(workers);
    backend_close(backend);
    return ok;
}

bool run_backendbench(Settings *settings, Error *error) {
    const BenchSettings *bench = &settings->bench;
    if (bench->first_batch_size > bench->last_batch_size)
        return FAIL(error, "--start-batch-size is above --max-batch-size, which is %d",
                    bench->last_batch_size);
    Sample samples[BENCH_POSITION_COUNT] = {0};
    const int count = bench->fen[0] ? 1 : BENCH_POSITION_COUNT;
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        if (bench->fen[0])
            ok = sample_make(&samples[i], bench->fen, 0, 0, error);
        else
            ok = sample_number(&samples[i], i, error);
    }
    ok = ok && time_backend(settings, samples, count, error);
    for (int i = 0; i < count; i++)
        game_free(&samples[i].game);
    return ok;
}
