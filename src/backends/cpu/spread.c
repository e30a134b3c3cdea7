#include "backends/cpu/spread.h"

#include <stdatomic.h>

#include "os/resources.h"
#include "os/thread.h"

// What a thread should have to do, to be worth starting.
enum { WORDS_PER_THREAD = 1 << 21 };

typedef struct Share {
    MatrixJob *job;
    void *context;
    atomic_int *next;
    int count, thread;
} Share;

static void work(void *item) {
    const Share *share = item;
    for (int matrix; (matrix = atomic_fetch_add(share->next, 1)) < share->count;)
        share->job(share->context, matrix, share->thread);
}

void spread_over_matrices(MatrixJob *job, void *context, int count, size_t words) {
    const size_t most = (size_t)MIN(allowed_cores(), MOST_SPREAD_THREADS);
    const int threads = (int)MIN(1 + words / WORDS_PER_THREAD, most);
    atomic_int next = 0;
    Share shares[MOST_SPREAD_THREADS];
    for (int i = 0; i < threads; i++)
        shares[i] = (Share){job, context, &next, count, i};
    thread_run_each(work, shares, sizeof *shares, threads);
}
