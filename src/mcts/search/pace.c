#include "mcts/search/pace.h"

#include <math.h>

// A device gets its second batch when the search has this many full batches' worth of visits.
enum { BATCHES_BEFORE_OVERLAP = 32 };

int pace_most_batches(const Backend *backend, int threads) {
    if (backend->uses_cpu)
        return threads;
    // Without submit() there is no queue: each batch computes at once, in memory of its own.
    return CLAMP(backend->ops->submit ? 2 * threads : threads, backend->threads, MAX_THREADS);
}

// A backend asks for two threads for each device. A user who sets more is taken to know of more.
static int device_count(const Backend *backend, int threads) {
    return backend->uses_cpu ? threads : MAX(MAX(backend->threads, threads) / 2, 1);
}

int pace_batches(const Search *search, const Backend *backend, int threads) {
    const double size = (double)search->signals.root_visits / (BATCHES_BEFORE_OVERLAP * backend->batch_size);
    const double batches = device_count(backend, threads) * (1 + floor(sqrt(size)));
    return (int)fmin(batches, pace_most_batches(backend, threads));
}

// The best size balances the loss from visits in flight against a batch's fixed cost. A backend's own size is
// one at which that cost has become small, and so is a measure of it.
int pace_batch_size(const Worker *worker) {
    const double head_start = 30, visits_per_place = 180; // A batch of 256 is full from 46,000 visits on.
    const Search *search = worker->search;
    if (search->setup.params.batch_size || worker->lane->backend->uses_cpu)
        return worker->batch_size;
    const double visits = (double)search->signals.root_visits + head_start;
    return (int)CLAMP(sqrt(visits * worker->batch_size / visits_per_place), 1, worker->batch_size);
}
