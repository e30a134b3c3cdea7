// Taking the graph away from the timekeeper, which reads it for reports while the workers change it.
// No worker may be running for these.
#pragma once

#include "mcts/search/state.h"

// From here on the timekeeper reports and answers from a snapshot, and the graph is the caller's alone.
void withdraw_graph(Search *search);

// Runs the collector until the full graph has room again, and then gives the graph back to the timekeeper.
void make_room_in_graph(Search *search);
