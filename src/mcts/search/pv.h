// Principal variations: the best moves, read from the graph.
#pragma once

#include "mcts/search/state.h"

// Fills in the PV of a root move. The reading's monitor must be held, and the graph be readable.
void trace_pv(Search *search, MoveReport *entry);
