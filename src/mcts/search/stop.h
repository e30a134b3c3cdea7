// The rules that end a search. Workers test them after each batch, so that a search on one thread ends at the
// same visit every time.
#pragma once

#include "mcts/search/state.h"

// Adds a batch's counts to the search's, steers the root's next visits, and halts the search if a rule says
// so. It takes the progress's monitor, and waits there if the search is ahead of NodesPerSecondLimit.
void account_for_batch(Search *search, const Tally *batch);
