#include "mcts/search/search.h"

#include <assert.h>
#include <stdlib.h>

#include "base/text.h"
#include "mcts/search/graph_access.h"
#include "mcts/search/pace.h"
#include "mcts/search/refresh.h"
#include "mcts/search/root.h"
#include "mcts/search/searcher.h"
#include "mcts/search/solve.h"
#include "mcts/search/stop.h"
#include "mcts/search/timekeeper.h"
#include "mcts/search/virtual_time.h"
#include "mcts/search/worker.h"

Search *search_start(const Game *game, const SearchParams *params, const SearchLimits *limits,
                     SearchListener listener, Error *error) {
    Search *search = search_create(game, params, limits, error);
    if (!search)
        return NULL;
    search->setup.listener = listener;
    if (thread_start(&search->timekeeper.thread, timekeeper_run, search, error))
        return search;
    search_free(search);
    return NULL;
}

void search_release(Search *search) {
    if (search && atomic_fetch_sub(&search->signals.owners, 1) == 1)
        search_free(search);
}

void search_stop(Search *search) {
    monitor_enter(&search->progress.monitor);
    search_clock_stop(&search->progress.clock, clock_ms());
    monitor_wake_all(&search->progress.monitor);
    monitor_leave(&search->progress.monitor);
}

void search_ponder_hit(Search *search) {
    monitor_enter(&search->progress.monitor);
    search_clock_ponder_hit(&search->progress.clock, clock_ms());
    monitor_wake_all(&search->progress.monitor);
    monitor_leave(&search->progress.monitor);
}

bool search_has_answered(Search *search) {
    return search->signals.answered;
}

bool search_is_open_ended(Search *search) {
    monitor_enter(&search->progress.monitor);
    const bool waits = search_clock_is_open_ended(&search->progress.clock);
    monitor_leave(&search->progress.monitor);
    return waits;
}

double search_await_answer(Search *search) {
    thread_join(&search->timekeeper.thread);
    const SearchClock *clock = &search->progress.clock;
    return clock->pondering ? -1 : clock->answer_time - clock->start;
}

int search_solved_mate(Search *search) {
    monitor_enter(&search->progress.monitor);
    const int moves = (search->progress.solver.mate.length + 1) / 2;
    monitor_leave(&search->progress.monitor);
    return moves;
}

void search_fail(Search *search) {
    monitor_enter(&search->progress.monitor);
    search->signals.halted = search->progress.clock.failed = true;
    monitor_wake_all(&search->progress.monitor);
    monitor_leave(&search->progress.monitor);
}

void search_fit_graph(const Search *search, Graph *graph) {
    if (!search->setup.legal_moves.count)
        return;
    const GraphSettings settings = graph_settings_for(
        &search->setup.params, game_position(&search->setup.game)->side, !search->setup.limits.infinite);
    Error reason;
    if (!graph_settings_agree(&graph->settings, &settings, &reason)) {
        char text[sizeof reason.message + 32] = "";
        text_append(text, sizeof text, "it was made with %s", reason.message);
        graph_discard(graph, search->setup.listener.notifier, text);
    }
    graph->settings = settings;
}

// Deals the workers out to the threads, the first of which get those that are left over.
static void run_searchers(Worker *workers, int count, int threads) {
    Searcher searchers[MAX_THREADS];
    for (int i = 0, first = 0; i < threads; first += searchers[i++].worker_count)
        searchers[i] = (Searcher){.workers = workers + first,
                                  .worker_count = divide_up(count - i, threads),
                                  .number = i,
                                  .threads = threads};
    helpers_run_each(workers->lane->backend->searchers, searcher_run, searchers, sizeof *searchers, threads);
}

// The search's main loop. A thread's own loop is in searcher.c. Returns false if the backend has failed.
static bool run_workers(Search *search, Worker *workers, int count, int threads, Error *error) {
    assert(count > 0);
    const SearchSignals *signals = &search->signals;
    Lane *first_lane = workers[0].lane;
    Game *path = &workers[0].path;

    // Step 1. Evaluate the root, in a batch of its own. This is done even if the graph has it already, since
    // the node may come from a search with other moves before it.
    root_request(search, first_lane);
    const BatchStatus status = lane_evaluate(first_lane, error);
    if (status != BATCH_DONE)
        return status == BATCH_CANCELLED;
    root_adopt(search, &first_lane->batch.results[0]);

    // Step 2. Look for a short mate, which needs no net. Then test the stopping rules: that mate, or visits
    // from earlier searches, may end the search before its first batch.
    solve_at_start(search, path);
    account_for_batch(search, &(Tally){0});

    while (!signals->halted) {
        // Step 3. If the graph has proven a mate, let the solver shorten it and complete its line.
        if (signals->wants_solver) {
            solve_on_call(search, path);
            account_for_batch(search, &(Tally){0});
        }

        // Step 4. If the root's visits are about to overflow their counters, halve them all.
        if (signals->must_halve)
            halve_visits(search);

        // Step 5. If the caller has work on the graph that is due, such as a save, let it run.
        if (task_is_due(search))
            search->work.task.run(search->work.task.context);

        // Step 6. Search on all threads. Nearly all the time is spent here. The threads
        // return when the search is over, or when one of steps 3 to 5 needs the graph to stand still.
        run_searchers(workers, count, threads);
    }
    for (int i = 0; i < count; i++)
        if (workers[i].failed)
            return FAIL(error, "%s", workers[i].error.message);
    return true;
}

bool search_run(Search *search, Graph *graph, Backend *backend, ExclusiveTask task, Error *error) {
    if (search->signals.halted)
        return true;
    search_fit_graph(search, graph);
    search->work = (SearchWork){.graph = graph, .traits = backend->traits, .task = task};

    const int threads = backend_thread_count(backend, search->setup.params.threads);
    const int count = pace_most_batches(backend, threads);
    const int batch_size = worker_batch_size(&search->setup.params, backend);
    Worker *workers = calloc((size_t)count, sizeof *workers);
    bool ok = workers || FAIL(error, "out of memory for the search threads");
    for (int i = 0; ok && i < count; i++) {
        Lane *lane = backend_lane(backend, i, batch_size, error);
        ok = lane && worker_init(&workers[i], search, lane, batch_size, error);
    }
    virtual_time_start(search, backend);
    ok = ok && workers_enlist(search, workers, count, error) &&
         run_workers(search, workers, count, threads, error);

    // The timekeeper may have yet to answer, as under `go infinite`. It does so from the snapshot.
    search->signals.halted = true;
    withdraw_graph(search);
    virtual_time_end(search);
    refresh_history(search);
    for (int i = 0; workers && i < count; i++)
        worker_free(&workers[i]);
    free(workers);
    return ok;
}
