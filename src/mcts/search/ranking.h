// Which move is played, and in what order the others are shown.
#pragma once

#include "mcts/search/report.h"

// Sorts the report's moves, the best first.
void rank_moves(SearchReport *report, const SearchParams *params);
