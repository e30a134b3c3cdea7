// Whole searches as benchmarks: `benchmark` for a time, as lc0's, and `bench` for fixed work.
#include <inttypes.h>
#include <stdio.h>

#include "backends/samples.h"
#include "chess/notation.h"
#include "cli/modes.h"
#include "engine/engine.h"

typedef struct Totals {
    int64_t visits, evaluations;
    double milliseconds;
    bool is_silent, failed;
    Notifier notices;
    Error *error;
} Totals;

static void print_progress(void *context, const SearchReport *report) {
    (void)context;
    printf("Benchmark time %.0f ms, %" PRId64 " nodes, %.0f nps, move %s\n", report->elapsed_ms,
           report->nodes, 1000 * (double)report->playouts / MAX(report->elapsed_ms, 1),
           move_to_uci(report->moves[0].move, false).text);
    fflush(stdout);
}

static void add_answer(void *context, const SearchReport *report, AnswerKind kind) {
    Totals *totals = context;
    if (kind != ANSWER_SEARCHED)
        return;
    if (!totals->is_silent) {
        print_progress(NULL, report);
        printf("bestmove %s\n", move_to_uci(report->moves[0].move, false).text);
    }
    totals->visits += report->playouts;
    totals->evaluations += report->evaluations;
    totals->milliseconds += report->elapsed_ms;
}

static void keep_failure(void *context, const char *message) {
    Totals *totals = context;
    totals->failed = true;
    error_set(totals->error, "%s", message);
}

static bool search_positions(Settings *settings, bool shows_progress, Totals *totals) {
    const BenchSettings *bench = &settings->bench;
    const GoRequest request = {.has_movetime = bench->movetime >= 0,
                               .movetime = bench->movetime,
                               .limits.nodes = bench->nodes < 0 ? 0 : MAX(bench->nodes, 1)};
    if (!request.has_movetime && !request.limits.nodes)
        return FAIL(totals->error, "--nodes or --movetime must set a limit");
    settings->move_overhead_ms = 0;
    settings->is_benchmark = true;
    const SearchListener listener = {shows_progress ? print_progress : NULL, add_answer, totals->notices,
                                     totals};
    Engine *engine = engine_create(settings, listener, (Notifier){keep_failure, totals}, totals->error);
    if (!engine)
        return false;
    const int count = bench->fen[0] ? 1 : bench->position_count;
    for (int i = 0; i < count && !totals->failed; i++) {
        const char *position = bench->fen[0] ? bench->fen : BENCH_POSITIONS[i];
        Error refusal;
        engine_new_game(engine);
        const bool is_legal = engine_set_position(engine, position, &refusal);
        engine_await_ready(engine);
        if (!is_legal)
            keep_failure(totals, refusal.message);
        if (totals->failed)
            break;
        if (!totals->is_silent)
            printf("\nPosition: %d/%d %s\n", i + 1, count, position);
        engine_go(engine, &request);
        engine_await_answer(engine);
        engine_await_ready(engine);
    }
    engine_destroy(engine);
    return !totals->failed;
}

static double per_second(int64_t count, const Totals *totals) {
    return 1000 * (double)count / MAX(totals->milliseconds, 1);
}

bool measure_search(Settings *settings, Notifier notices, SearchRates *rates, Error *error) {
    Totals totals = {.is_silent = true, .notices = notices, .error = error};
    const bool ok = search_positions(settings, false, &totals);
    *rates = (SearchRates){per_second(totals.visits, &totals), per_second(totals.evaluations, &totals)};
    return ok;
}

bool run_benchmark(Settings *settings, Error *error) {
    Totals totals = {.notices = STDERR_NOTICES, .error = error};
    if (!search_positions(settings, true, &totals))
        return false;
    printf("\n===========================\nTotal time (ms) : %.0f\nNodes searched  : %" PRId64
           "\nNodes/second    : %.0f\n",
           totals.milliseconds, totals.visits, per_second(totals.visits, &totals));
    return true;
}

void set_bench_defaults(Settings *settings) {
    settings->bench.movetime = -1;
    settings->bench.position_count = 10;
    settings->search.threads = 1;
    settings->search.seed = 1;
    text_copy(text_of("precision=fp32"), settings->backend.options, sizeof settings->backend.options);
}

// Chooses bench's visits from the net's size, and never from the machine's speed: the work must be the same
// everywhere, and fit in a minute.
static bool choose_nodes(Settings *settings, Error *error) {
    Backend *backend = backend_open(&settings->backend, (Notifier){0}, error);
    if (!backend)
        return false;
    const double multiply_adds_per_position = 3e10;
    settings->bench.nodes = (int)CLAMP(multiply_adds_per_position / MAX(backend->multiply_adds, 1), 4, 50000);
    backend_close(backend);
    return true;
}

// The nodes that it prints are the positions evaluated. The visits are fixed, but this count changes when the
// search does, so it can serve as a signature.
bool run_bench(Settings *settings, Error *error) {
    Totals totals = {.notices = STDERR_NOTICES, .error = error};
    if ((settings->bench.nodes < 0 && !choose_nodes(settings, error)) ||
        !search_positions(settings, false, &totals))
        return false;
    printf("\n%" PRId64 " nodes %.0f nps\n", totals.evaluations, per_second(totals.evaluations, &totals));
    return true;
}
