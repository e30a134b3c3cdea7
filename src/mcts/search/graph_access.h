// Work that needs the graph to itself, and so takes it away from the timekeeper, which reads it for reports
// while the workers change it.
#pragma once

#include "mcts/search/state.h"

// From here on the timekeeper reports and answers from a snapshot.
void withdraw_graph(Search *search);

// One turn of the collector, which keeps the root and every node that a batch in flight has passed. No other
// thread may be using the graph.
void collect_region(Search *search);

// For a worker inside the gate, between two descents. If the graph is full, it stops the others at the gate
// and runs the collector; their batches stay in flight. False if those batches need all the room that there
// is.
bool make_room_in_graph(Search *search);

// Halves all visits in the graph. No worker may be running.
void halve_visits(Search *search);
