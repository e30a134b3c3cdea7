#include "mcts/search/search.h"

#include <assert.h>
#include <stdlib.h>

#include "base/text.h"
#include "chess/movegen.h"
#include "mcts/search/worker.h"
#include "os/clock.h"

void search_free(Search *search) {
    game_free(&search->game);
    game_free(&search->line);
    monitor_destroy(&search->monitor);
    free(search);
}

Search *search_create(const Game *game, const SearchParams *params, const SearchLimits *limits,
                      Error *error) {
    const double now = clock_ms();
    Search *search = calloc(1, sizeof *search);
    if (!search) {
        error_set(error, "out of memory for a search");
        return NULL;
    }
    const Position *root = game_position(game);
    monitor_init(&search->monitor);
    search->params = *params;
    search->limits = *limits;
    search->contempt = contempt_for(&params->contempt, root->side, !limits->infinite);
    search->start_time = search->clock_start = now;
    search->pondering = limits->ponder;
    search->random.state =
        hash_mix(params->seed ? (uint64_t)params->seed : (uint64_t)(now * 1e6)) ^ root->key;
    search->owners = 2;
    generate_moves(root, &search->legal_moves);
    search->halted = search->finished = !search->legal_moves.count;
    if (game_copy(&search->game, game, 0, error) && game_copy(&search->line, game, MAX_PV_LENGTH, error))
        return search;
    search_free(search);
    return NULL;
}

Search *search_start(const Game *game, const SearchParams *params, const SearchLimits *limits,
                     SearchListener listener, Error *error) {
    Search *search = search_create(game, params, limits, error);
    if (!search)
        return NULL;
    search->listener = listener;
    if (thread_start(&search->timekeeper, keep_time, search, error))
        return search;
    search_free(search);
    return NULL;
}

void search_release(Search *search) {
    if (search && atomic_fetch_sub(&search->owners, 1) == 1)
        search_free(search);
}

void search_stop(Search *search) {
    monitor_enter(&search->monitor);
    if (!search->stop_requested)
        search->stop_time = clock_ms();
    search->stop_requested = true;
    monitor_wake_all(&search->monitor);
    monitor_leave(&search->monitor);
}

void search_ponder_hit(Search *search) {
    monitor_enter(&search->monitor);
    if (search->pondering && !search->stop_requested) {
        search->pondering = false;
        search->clock_start = clock_ms();
    }
    monitor_wake_all(&search->monitor);
    monitor_leave(&search->monitor);
}

bool search_has_answered(Search *search) {
    return search->answered;
}

bool search_is_open_ended(Search *search) {
    monitor_enter(&search->monitor);
    const bool waits =
        (search->limits.infinite || search->pondering) && !search->stop_requested && !search->failed;
    monitor_leave(&search->monitor);
    return waits;
}

double search_await_answer(Search *search) {
    thread_join(&search->timekeeper);
    return search->pondering ? -1 : search->answer_time - search->clock_start;
}

void search_fail(Search *search) {
    monitor_enter(&search->monitor);
    search->halted = search->failed = true;
    monitor_wake_all(&search->monitor);
    monitor_leave(&search->monitor);
}

void search_fit_graph(const Search *search, Graph *graph) {
    if (!search->legal_moves.count)
        return;
    const GraphSettings settings =
        graph_settings_for(&search->params, game_position(&search->game)->side, !search->limits.infinite);
    Error reason;
    if (!graph_settings_agree(&graph->settings, &settings, &reason)) {
        char text[sizeof reason.message + 32] = "";
        text_append(text, sizeof text, "it was made with %s", reason.message);
        graph_discard(graph, search->listener.notifier, text);
    }
    graph->settings = settings;
}

void search_attach(Search *search, Graph *graph, NetTraits traits) {
    search_fit_graph(search, graph);
    search->graph = graph;
    search->traits = traits;
}

// From here on the timekeeper answers from a snapshot, and the graph is ours alone.
static void withdraw_graph(Search *search) {
    monitor_enter(&search->monitor);
    if (search->access == GRAPH_READABLE) {
        report_build(search, &search->snapshot);
        search->access = GRAPH_BUSY;
    }
    monitor_leave(&search->monitor);
}

void search_make_room(Search *search) {
    withdraw_graph(search);
    while (!graph_has_room(search->graph))
        search->root = graph_collect(search->graph, search->root);
    search->graph_is_full = false;
    monitor_enter(&search->monitor);
    search->access = GRAPH_READABLE;
    monitor_leave(&search->monitor);
}

static bool run_workers(Search *search, Worker *workers, int count, Error *error) {
    assert(count > 0);
    root_request(search, workers[0].lane);
    const BatchStatus status = lane_evaluate(workers[0].lane, error);
    if (status != BATCH_DONE)
        return status == BATCH_CANCELLED;
    root_adopt(search, &workers[0].lane->batch.results[0]);
    solve_at_start(search, &workers[0].path);
    search_account(search, &(Tally){0});
    while (!search->halted) {
        if (search->wants_solver) {
            solve_on_call(search, &workers[0].path);
            search_account(search, &(Tally){0});
        }
        if (search->graph_is_full)
            search_make_room(search);
        if (task_is_due(search))
            search->task.run(search->task.context);
        thread_run_each(worker_run, workers, sizeof *workers, count);
    }
    for (int i = 0; i < count; i++)
        if (workers[i].failed)
            return FAIL(error, "%s", workers[i].error.message);
    return true;
}

bool search_run(Search *search, Graph *graph, Backend *backend, ExclusiveTask task, Error *error) {
    if (search->halted)
        return true;
    search_attach(search, graph, backend->traits);
    search->task = task;
    const int count = backend_thread_count(backend, search->params.threads);
    const int batch_size = search->params.batch_size ? search->params.batch_size : backend->batch_size;
    Worker *workers = calloc((size_t)count, sizeof *workers);
    bool ok = workers || FAIL(error, "out of memory for the search threads");
    for (int i = 0; ok && i < count; i++) {
        Lane *lane = backend_lane(backend, i, batch_size, error);
        ok = lane && worker_init(&workers[i], search, lane, batch_size, error);
    }
    ok = ok && run_workers(search, workers, count, error);
    search->halted = true;
    withdraw_graph(search);
    refresh_history(search);
    for (int i = 0; workers && i < count; i++)
        worker_free(&workers[i]);
    free(workers);
    return ok;
}
