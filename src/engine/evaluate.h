// Has the net evaluate many positions, in full batches and on several threads.
#pragma once

#include "backends/backend.h"
#include "mcts/params.h"

// The two functions are called once for each index, from any of the threads and in no fixed order.
typedef struct EvalJob {
    int64_t count;
    // Gives the game whose last position has that index: one of its own, or `scratch` once it has filled
    // that. NULL ends the job with the error.
    const Game *(*fetch)(void *context, int64_t index, Game *scratch, Error *error);
    // `request` has the policy's index for each of the legal moves, and `result` their logits.
    void (*deliver)(void *context, int64_t index, const MoveList *moves, const EvalRequest *request,
                    const EvalResult *result);
    // Optional, in place of lane_evaluate() and deliver(). `first` is the index of the batch's first
    // position.
    BatchStatus (*compute)(void *context, int64_t first, Lane *lane);
    void *context;
    const atomic_bool *stop; // Optional. Once it is true, the job fails with ERROR_STOPPED.
} EvalJob;

// Of `params`, it reads the threads, the batch size and the history fill. If several positions fail, the
// error is that of the first.
bool evaluate_all(Backend *backend, const SearchParams *params, const EvalJob *job, Error *error);

// The positions of one batch for each thread. A job does best with a multiple of it.
int evaluate_round_size(const Backend *backend, const SearchParams *params);

// Calibrates the backend, but only where that is quick. For a larger net or a GPU it takes half a minute,
// which would only pay for very many positions.
void settle_if_quick(Backend *backend, Notifier notifier);
bool settles_quickly(const Backend *backend);
