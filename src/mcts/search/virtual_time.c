#include "mcts/search/virtual_time.h"

#include "mcts/search/graph_access.h"

// About what one core takes. Without them, a search that finds nothing new to evaluate would never end.
static const double BATCH_MS = 0.05, VISIT_MS = 0.002;

static void set_clock(Search *search, const _Atomic double *elapsed) {
    monitor_enter(&search->progress.monitor);
    search->progress.clock.virtual_elapsed = elapsed;
    monitor_leave(&search->progress.monitor);
}

void virtual_time_start(Search *search, const Backend *backend) {
    VirtualClock *clock = backend->virtual_clock;
    if (!clock)
        return;
    clock->now = clock->device_free = 0;
    set_clock(search, &clock->now);
}

void virtual_time_after_gathering(const Worker *worker) {
    VirtualClock *clock = worker->lane->backend->virtual_clock;
    if (clock)
        clock->now =
            clock->now + BATCH_MS + VISIT_MS * (double)(worker->lane->batch.count + worker->tally.playouts);
}

void virtual_time_after_waiting(const Worker *worker) {
    if (!worker->lane->backend->virtual_clock)
        return;
    SearchProgress *progress = &worker->search->progress;
    monitor_enter(&progress->monitor);
    const bool is_late = search_clock_is_overdue(&progress->clock, search_clock_now(&progress->clock));
    monitor_leave(&progress->monitor);
    if (is_late)
        withdraw_graph(worker->search);
}

void virtual_time_end(Search *search) {
    set_clock(search, NULL);
}
