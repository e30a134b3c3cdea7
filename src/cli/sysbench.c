// The machine's speed at each part of the work, and the flags that suit it.
#include <stdio.h>

#include "backends/samples.h"
#include "chess/movegen.h"
#include "cli/isolate.h"
#include "cli/modes.h"
#include "cli/survey.h"
#include "os/clock.h"
#include "os/resources.h"

static const int BATCH_SIZES[] = {1, 8, 16, 32, 64, 128, 256, 512};

// A batch that takes longer than SLOWEST_BATCH_MS is useless for play, so larger ones are not timed.
enum { SLOWEST_BATCH_MS = 500, TIMING_MS = 200 };

enum { NAME_WIDTH = 13 };

typedef struct Advice {
    const char *backend;
    int batch_size;
    double rate; // Evaluations per second, with all its threads.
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
    SearchRates rates;
    if (!measure_search(&bare, STDERR_NOTICES, &rates, error))
        return false;
    printf("Search alone, %3d thread%s    %12.0f nodes/s\n", threads, threads > 1 ? "s" : " ", rates.nodes);
    return true;
}

// The task sends these lines: how many threads the backend would compute on, its rate at each batch size, and
// its details.
bool time_backend_task(Settings *settings, const char *name, Notifier lines, Error *error) {
    NetSource source;
    Backend *backend = open_for_survey(name, settings, true, &source, error);
    net_source_free(&source);
    if (!backend)
        return false;
    notify(lines, "%d", backend->uses_cpu ? allowed_cores() : 1);
    double rate = 0;
    error->message[0] = '\0';
    for (int i = 0; i < COUNT_OF(BATCH_SIZES); i++) {
        const bool is_useful = !i || 1000 * BATCH_SIZES[i] < SLOWEST_BATCH_MS * rate;
        rate = is_useful ? backend_measure_rate(backend, BATCH_SIZES[i], TIMING_MS, error) : 0;
        notify(lines, "%f", rate);
    }
    notify(lines, "%s", backend->details);
    backend_close(backend);
    return !error->message[0];
}

// A backend's row of the table, which is printed as the task's lines come.
typedef struct Row {
    int line_count;
    double threads, rates[COUNT_OF(BATCH_SIZES)];
    char details[sizeof(Error)];
} Row;

static void add_to_row(void *context, const char *text) {
    Row *row = context;
    const int column = row->line_count++ - 1;
    if (column < 0)
        text_to_real(text_of(text), &row->threads);
    else if (column >= COUNT_OF(BATCH_SIZES))
        text_append(row->details, sizeof row->details, "%s", text);
    else if (text_to_real(text_of(text), &row->rates[column]) && row->rates[column] > 0)
        printf(" %7.0f", row->rates[column]);
    else
        printf(" %7s", "-");
    fflush(stdout);
}

static void consider(const char *name, const Row *row, Advice *advice) {
    double best = 0;
    for (int i = 0; i < COUNT_OF(BATCH_SIZES); i++)
        best = MAX(best, row->rates[i]);
    // Smaller batches search better, so a tenth of the speed is a fair price for them.
    int size = 0;
    while (row->rates[size] < 0.9 * best)
        size++;
    if (best * row->threads > advice->rate)
        *advice = (Advice){name, BATCH_SIZES[size], best * row->threads};
}

static void time_backend(const char *name, const Settings *settings, Advice *advice) {
    Row row = {0};
    Error error;
    printf("%-*s", NAME_WIDTH, name);
    const TaskEnd end = run_isolated("time-backend", name, settings, BACKEND_SILENCE_SECONDS,
                                     (Notifier){add_to_row, &row}, &error);
    if (end == TASK_FAILED && !row.line_count)
        puts(" does not start; leeward doctor says why");
    else
        printf("  %s\n", end == TASK_DONE ? row.details : error.message);
    if (end == TASK_DONE)
        consider(name, &row, advice);
}

static bool print_heading(const Settings *settings, bool *is_onnx_net, Error *error) {
    NetSource source;
    net_source_locate(&source, settings->backend.weights);
    const Net *net = net_source_load(&source, NO_KEYS, error);
    if (!net)
        return false;
    *is_onnx_net = net->onnx != NULL;
    printf("\nEvaluations/s of %s on one thread, by batch size\n%-*s", net->summary, NAME_WIDTH, "");
    net_source_free(&source);
    for (int i = 0; i < COUNT_OF(BATCH_SIZES); i++)
        printf(" %7d", BATCH_SIZES[i]);
    putchar('\n');
    return true;
}

bool run_sysbench(Settings *settings, Error *error) {
    const int cores = allowed_cores();
    bool is_onnx_net = false;
    if (!time_move_generation(error) || !time_search(settings, 1, error) ||
        (cores > 1 && !time_search(settings, cores, error)) || !print_heading(settings, &is_onnx_net, error))
        return false;
    Advice advice = {0};
    for (int i = 0; backend_at(i); i++) {
        const BackendOps *ops = backend_at(i);
        // A backend whose name ends in -fp16 needs no row, since its sibling with -auto takes fp16 where it
        // pays.
        if (!text_contains_any_case(text_of(ops->name), text_of("-fp16")) &&
            is_worth_trying(ops, is_onnx_net, settings))
            time_backend(ops->name, settings, &advice);
    }
    if (advice.backend)
        printf("\nRecommended: --backend=%s --minibatch-size=%d\n", advice.backend, advice.batch_size);
    return advice.backend || FAIL(error, "no backend runs this net; leeward doctor says why");
}
