// Setting up the root. Its node may be left from an earlier search, which had other moves before it.
// No worker may be running for these.
#pragma once

#include "backends/backend.h"
#include "mcts/search/state.h"

// Finds or adds the root's node, and puts the root into the lane's batch with the game's real history. If the
// node has an old evaluation, the timekeeper may answer from that at once.
void root_request(Search *search, Lane *lane);

// Stores the result of that batch, adds noise, and works out how many visits the limits leave.
// account_for_batch() must follow, since they may leave none.
void root_adopt(Search *search, const EvalResult *result);
