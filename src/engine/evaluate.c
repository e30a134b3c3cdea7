#include "engine/evaluate.h"

#include <stdlib.h>

#include "chess/movegen.h"

typedef struct SharedJob {
    const EvalJob *job;
    HistoryFill fill;
    int batch_size;
    _Atomic int64_t next; // The first index that no thread has taken.
    atomic_bool has_failed;
} SharedJob;

typedef struct EvalThread {
    SharedJob *shared;
    Lane *lane;
    MoveList *moves; // By place in the batch.
    Game scratch;
    int64_t first; // The index of the batch's first position.
    bool has_failed;
    Error error;
} EvalThread;

static int batch_size_of(const Backend *backend, const SearchParams *params) {
    return params->batch_size ? params->batch_size : MAX(backend->batch_size, 32);
}

int evaluate_round_size(const Backend *backend, const SearchParams *params) {
    return backend_thread_count(backend, params->threads) * batch_size_of(backend, params);
}

bool settles_quickly(const Backend *backend) {
    return backend->multiply_adds < 2e9 && !backend->refines_slowly;
}

void settle_if_quick(Backend *backend, Notifier notifier) {
    if (settles_quickly(backend))
        backend_settle(backend, notifier);
}

static bool evaluate_batch(EvalThread *self) {
    const EvalJob *job = self->shared->job;
    const int count = (int)MIN(self->shared->batch_size, job->count - self->first);
    Batch *batch = &self->lane->batch;
    batch->count = 0;
    batch->cancel = job->stop;
    for (int i = 0; i < count; i++) {
        const Game *game = job->fetch(job->context, self->first + i, &self->scratch, &self->error);
        if (!game)
            return false;
        generate_moves(game_position(game), &self->moves[i]);
        lane_add(self->lane, game, &self->moves[i], self->shared->fill);
    }
    BatchStatus status = BATCH_CANCELLED;
    if (!batch_is_cancelled(batch))
        status = job->compute ? job->compute(job->context, self->first, self->lane)
                              : lane_evaluate(self->lane, &self->error);
    if (status == BATCH_CANCELLED)
        error_stopped(&self->error, "the evaluation");
    for (int i = 0; i < count && status == BATCH_DONE && job->deliver; i++)
        job->deliver(job->context, self->first + i, &self->moves[i], &batch->requests[i], &batch->results[i]);
    return status == BATCH_DONE;
}

static void run_thread(void *item) {
    EvalThread *self = item;
    SharedJob *shared = self->shared;
    while (!shared->has_failed) {
        self->first = atomic_fetch_add(&shared->next, shared->batch_size);
        if (self->first >= shared->job->count)
            return;
        if (!evaluate_batch(self))
            shared->has_failed = self->has_failed = true;
    }
}

bool evaluate_all(Backend *backend, const SearchParams *params, const EvalJob *job, Error *error) {
    if (!job->count)
        return true;
    const int lane_size = batch_size_of(backend, params);
    const int most_threads = backend_thread_count(backend, params->threads);
    SharedJob shared = {.job = job, .fill = params->history_fill, .batch_size = lane_size};
    // On a CPU, a few positions of a large net are worth spreading over the cores.
    if (backend->uses_cpu && backend->multiply_adds > 1e8)
        shared.batch_size = (int)MIN(lane_size, 1 + (job->count - 1) / most_threads);
    const int count = (int)MIN(most_threads, 1 + (job->count - 1) / shared.batch_size);
    EvalThread *threads = calloc((size_t)count, sizeof *threads);
    if (!threads)
        return FAIL(error, "out of memory");
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        threads[i].shared = &shared;
        threads[i].moves = malloc((size_t)shared.batch_size * sizeof(MoveList));
        threads[i].lane = backend_lane(backend, i, lane_size, error);
        ok = threads[i].lane && (threads[i].moves || FAIL(error, "out of memory"));
    }
    if (ok)
        thread_run_each(run_thread, threads, sizeof *threads, count);
    const EvalThread *failed = NULL;
    for (EvalThread *thread = threads; thread < threads + count; thread++) {
        if (thread->has_failed && (!failed || thread->first < failed->first))
            failed = thread;
        free(thread->moves);
        game_free(&thread->scratch);
    }
    if (failed)
        *error = failed->error;
    free(threads);
    return ok && !failed;
}
