// How many visits a search keeps in flight.
//
// A visit that is chosen before the results of the others are known is worth less, but a device wants large
// batches, and the next one waiting. The loss grows with the share of the search that is in flight. So a
// search starts with one small batch for each device, and both numbers grow with the square root of its
// visits.
#pragma once

#include "backends/backend.h"
#include "mcts/search/worker_state.h"

// The most batches that `threads` threads will have in flight together.
int pace_most_batches(const Backend *backend, int threads);

// The positions that this worker should gather now.
int pace_batch_size(const Worker *worker);

// How many batches they should have in flight now.
int pace_batches(const Search *search, const Backend *backend, int threads);
