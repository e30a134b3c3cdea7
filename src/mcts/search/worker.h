// The work on one batch: gathering its leaves, and backing their results up.
#pragma once

#include "mcts/search/worker_state.h"

// The MinibatchSize option, or else what the backend asks for.
int worker_batch_size(const SearchParams *params, const Backend *backend);

// Call worker_free() even after a failure.
bool worker_init(Worker *worker, Search *search, Lane *lane, int batch_size, Error *error);
void worker_free(Worker *worker);

// Tells the search which workers it has, for the collector's sake.
bool workers_enlist(Search *search, Worker *workers, int count, Error *error);

// Fills the lane's batch with up to `size` leaves for the net.
void worker_gather(Worker *worker, int size);

// Takes in the results of the lane's batch, or withdraws its visits if there are none.
void worker_absorb(Worker *worker, BatchStatus status);
