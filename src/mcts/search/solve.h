// When the mate solver runs, and for how long. The solver (chess/mate.h) tries every move and uses no net.
// The graph proves only the mates that the net leads it to, and stops at the first; this finds the shortest.
#pragma once

#include "mcts/search/root_summary.h"

// The look for a mate before the first batch. `path` is a copy of the game, with room to play on.
void solve_at_start(Search *search, Game *path);

// Sets `wants_solver` if the graph has a new mate to shorten, or one whose line is shown and may have gaps.
// Returns whether it is set. The progress's monitor must be held.
bool solve_request_if_needed(Search *search, const RootSummary *summary);

// Does what was requested, and clears `wants_solver`. No worker may be running.
void solve_on_call(Search *search, Game *path);
