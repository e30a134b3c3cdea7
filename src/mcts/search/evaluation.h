// From the net's outputs to what a node stores.
#pragma once

#include "backends/backend.h"
#include "mcts/search/state.h"

// The value for the side to move, with contempt and FinishEndgames applied. It also writes the priors, in the
// order of the legal moves.
Score score_from_net(const Search *search, const Position *position, const EvalResult *result, int move_count,
                     float *priors);
