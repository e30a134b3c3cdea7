// Moves the time of a search's answer, where the budget allows that, by how unsettled the root is.
#pragma once

#include "mcts/search/state.h"

// The progress's monitor and the root's lock must be held.
void move_due_time(Search *search, double now);
