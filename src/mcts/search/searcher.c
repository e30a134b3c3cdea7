#include "mcts/search/searcher.h"

#include "mcts/search/pace.h"
#include "mcts/search/virtual_time.h"
#include "mcts/search/worker.h"

static bool must_return(const Search *search) {
    const SearchSignals *signals = &search->signals;
    return signals->halted || signals->must_halve || signals->wants_solver || task_is_due(search);
}

// This thread's share of the batches that should be in flight.
static int share_of_batches(const Searcher *self) {
    const int all = pace_batches(self->workers->search, self->workers->lane->backend, self->threads);
    return divide_up(all - self->number, self->threads);
}

// Gathers a batch, and sends it to the net. False if it is empty, as when every result was known already.
static bool send_next(Searcher *self) {
    Worker *worker = &self->workers[(self->oldest + self->in_flight) % self->worker_count];
    worker_gather(worker, pace_batch_size(worker));
    virtual_time_after_gathering(worker);
    const bool has_leaves = worker->lane->batch.count > 0;
    if (has_leaves && lane_send(worker->lane, &worker->error)) {
        self->in_flight++;
        return true;
    }
    worker_absorb(worker, has_leaves ? BATCH_FAILED : BATCH_DONE);
    // If every visit ran into another thread's batch, give that batch a moment to finish.
    if (!worker->tally.playouts && !self->in_flight && !worker->search->signals.halted)
        clock_sleep_ms(0.05);
    return false;
}

static void receive_oldest(Searcher *self) {
    Worker *worker = &self->workers[self->oldest];
    const BatchStatus status = lane_receive(worker->lane, &worker->error);
    virtual_time_after_waiting(worker);
    worker_absorb(worker, status);
    self->oldest = (self->oldest + 1) % self->worker_count;
    self->in_flight--;
}

void searcher_run(void *searcher) {
    Searcher *self = searcher;
    while (!must_return(self->workers->search)) {
        const int share = share_of_batches(self);
        if (self->in_flight < share && send_next(self) && self->in_flight < share)
            continue;
        if (self->in_flight)
            receive_oldest(self);
        else if (!share) // The search is still too small to need this thread.
            clock_sleep_ms(0.5);
    }
    while (self->in_flight)
        receive_oldest(self);
}
