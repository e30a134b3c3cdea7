// The collector, which frees memory in a full graph. docs/architecture.md explains the method.
//
// It works on one region of the arena at a time: the nodes that it keeps slide to the region's start, and new
// nodes take the rest. Its time does not grow with the graph, because it does not mend the edges that point
// into the region from elsewhere. graph_child() can tell that such a link is out of date.
#pragma once

#include "mcts/graph/graph.h"

// The number of the region that graph_collect() will take next.
uint32_t graph_next_region(const Graph *graph);

// Drops the least used nodes of the next region. The edges into them keep their visits and values.
// `pins` point to the ids of nodes that the caller still needs. Those stay, and the ids follow them as they
// move. They must all be in that region.
// Call it only when graph_has_room() is false, and again until that is true. Each call takes a few
// milliseconds, and needs the graph to itself.
void graph_collect(Graph *graph, NodeId **pins, int pin_count);

// Halves the visits of every edge, so that a very long search has room to count on. It needs the graph to
// itself, for about a second for each gigabyte.
void graph_halve_visits(Graph *graph);
