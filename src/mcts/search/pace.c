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
