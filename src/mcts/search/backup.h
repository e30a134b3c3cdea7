// The way up. Steps are settled from the last to the first, so a node is locked and recomputed once for a
// whole descent, however many of its leaves lie below it.
#pragma once

#include "mcts/search/worker_state.h"

// Backs up the results in the steps from `first` on, and withdraws the visits that collided. Visits that wait
// for the batch stay in flight, unless `is_final`.
void back_up(Worker *worker, int first, bool is_final);
