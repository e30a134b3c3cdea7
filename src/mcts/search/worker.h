// One thread of a search: it gathers a batch of leaves, has them evaluated, and backs the results up.
#pragma once

#include "mcts/search/worker_state.h"

// The MinibatchSize option, or else what the backend asks for.
int worker_batch_size(const SearchParams *params, const Backend *backend);

// Call worker_free() even after a failure.
bool worker_init(Worker *worker, Search *search, Lane *lane, int batch_size, Error *error);
void worker_free(Worker *worker);

// Fills the lane's batch with leaves for the net.
void worker_gather(Worker *worker);

// Takes in the results of the lane's batch, or withdraws its visits if there are none.
void worker_absorb(Worker *worker, BatchStatus status);

// A thread's function. It does batch after batch, until the search is over or must have the graph to itself.
void worker_run(void *worker);
