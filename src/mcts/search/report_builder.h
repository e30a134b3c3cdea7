// Reads the graph into a report: the root's moves in order of merit, with their lines.
#pragma once

#include "mcts/search/state.h"

// Workers may be running. The reading's monitor must be held, and the graph be readable.
void report_build(Search *search, SearchReport *report);

// Puts the move to play first: the solver's mate, or else the temperature's pick.
void report_choose_move(Search *search, SearchReport *report);
