// The way down: one descent carries many visits from the root, and splits them at each node.
#pragma once

#include "mcts/search/worker_state.h"

// Each visit ends in one of three ways. It adds a new leaf to the batch; or it finds a result that is known
// already, as at the end of the game; or it collides, by reaching a leaf that is waiting for the net.
void descend(Worker *worker, uint32_t visits);
