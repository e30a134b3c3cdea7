// The machine's speed at each part of the work, and the flags that suit it.
#include <stdio.h>

#include "backends/samples.h"
#include "chess/movegen.h"
#include "cli/modes.h"
#include "os/allowance.h"
#include "os/clock.h"

static const int BATCH_SIZES[] = {1, 8, 16, 32, 64, 128, 256, 512};

// A size that takes longer is useless for play, and so are those above it.
enum { SLOWEST_BATCH_MS = 500, TIMING_MS = 200 };

typedef struct Advice {
    const char *backend;
    int batch_size;
    double rate; // With all its threads.
} Advice;

static bool time_move_generation(Error *error) {
    Sample sample;
    if (!sample_make(&sample, "startpos", 0, 0, error))
        return false;
    const double start = clock_ms();
    const double nodes = (double)perft(game_position(&sample.game), 5);
    printf("%-28s %12.0f perft nodes/s\n", "Move generation", 1000 * nodes / (clock_ms() - start));
    game_free(&sample.game);
    return true;
}

static bool time_search(const Settings *settings, int threads, Error *error) {
    static Settings bare;
    bare = *settings;
    bare.backend = (BackendChoice){.name = "random"};
    bare.search.threads = threads;
    bare.bench = (BenchSettings){.nodes = -1, .movetime = 500, .position_count = 2};
    double rate = 0;
    if (!measure_search(&bare, &rate, error))
        return false;
    printf("Search alone, %3d thread%s    %12.0f nodes/s\n", threads, threads > 1 ? "s" : " ", rate);
    return true;
}

static void time_backend(Backend *backend, Advice *advice) {
    double rates[COUNT_OF(BATCH_SIZES)] = {0};
    double best = 0;
    Error error = {""};
    printf("%-11s", backend->ops->name);
    for (int i = 0; i < COUNT_OF(BATCH_SIZES); i++) {
        if (!i || 1000 * BATCH_SIZES[i] < SLOWEST_BATCH_MS * rates[i - 1])
            rates[i] = backend_measure_rate(backend, BATCH_SIZES[i], TIMING_MS, &error);
        best = MAX(best, rates[i]);
        if (rates[i] > 0)
            printf(" %7.0f", rates[i]);
        else
            printf(" %7s", "-");
        fflush(stdout);
    }
    printf("  %s\n", error.message[0] ? error.message : backend->details);
    // Smaller batches search better, so a tenth of the speed is a fair price for them.
    int size = 0;
    while (rates[size] < 0.9 * best)
        size++;
    const double total = best * (backend->uses_cpu ? allowed_cores() : 1);
    if (!error.message[0] && total > advice->rate)
        *advice = (Advice){backend->ops->name, BATCH_SIZES[size], total};
}

static void time_backends(const Settings *settings, const Net *net, Advice *advice) {
    printf("\nEvaluations/s of %s on one thread, by batch size\n%-11s", net->summary, "");
    for (int i = 0; i < COUNT_OF(BATCH_SIZES); i++)
        printf(" %7d", BATCH_SIZES[i]);
    putchar('\n');
    for (int i = 0; backend_at(i); i++) {
        const BackendOps *ops = backend_at(i);
        Error error;
        if (!ops->needs_net ||
            text_contains_any_case(text_of(ops->name), text_of("-fp16"))) // -auto covers it.
            continue;
        Backend *backend = open_for_survey(ops, settings, net, &error);
        if (backend)
            time_backend(backend, advice);
        else
            printf("%-11s does not start; leeward doctor says why\n", ops->name);
        backend_close(backend);
    }
}

bool run_sysbench(Settings *settings, Error *error) {
    const int cores = allowed_cores();
    if (!time_move_generation(error) || !time_search(settings, 1, error) ||
        (cores > 1 && !time_search(settings, cores, error)))
        return false;
    NetSource source;
    net_source_locate(&source, settings->backend.weights);
    const Net *net = net_source_load(&source, NO_KEYS, error);
    Advice advice = {0};
    if (net)
        time_backends(settings, net, &advice);
    net_source_free(&source);
    if (advice.backend)
        printf("\nRecommended: --backend=%s --minibatch-size=%d\n", advice.backend, advice.batch_size);
    return advice.backend || (net && FAIL(error, "no backend runs this net"));
}
