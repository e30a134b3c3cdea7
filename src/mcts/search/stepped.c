#include "mcts/search/stepped.h"

#include <stdlib.h>

#include "mcts/search/report_builder.h"
#include "mcts/search/root.h"
#include "mcts/search/solve.h"
#include "mcts/search/stop.h"
#include "mcts/search/worker.h"

struct SteppedSearch {
    Search *search;
    Worker worker;
    Lane lane; // It only holds the batch, and is never submitted.
    bool has_root;
    EvalResult root_result;
};

SteppedSearch *stepped_start(const Game *game, const SearchParams *params, const SearchLimits *limits,
                             Graph *graph, Backend *backend, Error *error) {
    const int size = worker_batch_size(params, backend);
    SteppedSearch *self = calloc(1, sizeof *self);
    error_set(error, "out of memory for a search");
    if (!self)
        return NULL;
    self->lane = (Lane){.backend = backend,
                        .batch = {.capacity = size,
                                  .requests = malloc((size_t)size * sizeof(EvalRequest)),
                                  .results = malloc((size_t)size * sizeof(EvalResult))}};
    self->search = search_create(game, params, limits, error);
    if (self->search)
        self->search->work = (SearchWork){.graph = graph, .traits = backend->traits};
    if (!self->search || !self->lane.batch.requests || !self->lane.batch.results ||
        !worker_init(&self->worker, self->search, &self->lane, size, error) ||
        !workers_enlist(self->search, &self->worker, 1, error)) {
        stepped_free(self);
        return NULL;
    }
    search_fit_graph(self->search, graph);
    return self;
}

void stepped_free(SteppedSearch *self) {
    if (!self)
        return;
    worker_free(&self->worker);
    if (self->search)
        search_free(self->search);
    free(self->lane.batch.requests);
    free(self->lane.batch.results);
    free(self);
}

Batch *stepped_gather(SteppedSearch *self) {
    Search *search = self->search;
    if (search->signals.halted)
        return NULL;
    if (self->has_root)
        worker_gather(&self->worker, self->worker.batch_size);
    else
        root_request(search, &self->lane);
    return &self->lane.batch;
}

void stepped_absorb(SteppedSearch *self) {
    if (self->has_root) {
        worker_absorb(&self->worker, BATCH_DONE);
        return;
    }
    self->has_root = true;
    self->root_result = self->lane.batch.results[0];
    root_adopt(self->search, &self->root_result);
    if (self->search->setup.limits.solves_at_start)
        solve_at_start(self->search, &self->worker.path);
    account_for_batch(self->search, &(Tally){0});
}

const SearchReport *stepped_report(SteppedSearch *self) {
    Search *search = self->search;
    monitor_enter(&search->reading.monitor);
    report_build(search, &search->timekeeper.report);
    monitor_leave(&search->reading.monitor);
    return &search->timekeeper.report;
}

const SearchReport *stepped_answer(SteppedSearch *self) {
    stepped_report(self);
    report_choose_move(self->search, &self->search->timekeeper.report);
    return &self->search->timekeeper.report;
}

const EvalResult *stepped_root_result(const SteppedSearch *self) {
    return &self->root_result;
}
