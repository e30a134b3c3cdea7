// Steering the root's visits away from plain PUCT, through `pruned` and `favoured` of the RootView. It is
// decided anew after each batch. The progress's monitor and the root's lock must be held.
#pragma once

#include "mcts/search/root_summary.h"

// Clears the marks, and then favours the moves whose MultiPV lines need visits.
void focus_on_lines(Search *search, const RootSummary *summary);

// Prunes the moves whose outcome is proven. A win would otherwise take the visits that the other lines need,
// or that would find a shorter mate.
void prune_proven_moves(Search *search);

// lc0's smart pruning: prunes the moves that cannot become the most visited one in the playouts that are
// left. Returns true if only one move remains, so that the search may end.
bool prune_outrun_moves(Search *search, const RootSummary *summary, double playouts_left);
