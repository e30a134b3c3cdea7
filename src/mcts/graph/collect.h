// The collector, which frees memory in a full graph. docs/architecture.md explains the method.
//
// It works on one region of the arena at a time: the nodes that it keeps slide to the region's start, and new
// nodes take the rest. Its time does not grow with the graph, because it does not mend the edges that point
// into the region from elsewhere. graph_child() can tell that such a link is out of date.
#pragma once

#include "mcts/graph/graph.h"

// Drops the least used nodes of the next region, but never `root`, which may be 0. The edges into them keep
// their visits and values. Nodes move, so it returns the root's new id.
// Call it only when graph_has_room() is false, and again until that is true. Each call takes a few
// milliseconds, and needs the graph to itself.
NodeId graph_collect(Graph *graph, NodeId root);
