// A graph as a file. docs/analysis.md has the format.
#pragma once

#include "mcts/graph.h"

// No worker may be running. The file is replaced whole, or not at all. *count gets the number of nodes.
bool graph_save(const Graph *graph, uint64_t net_hash, const char *path, int64_t *count, Error *error);

// A file that is cut, damaged, another net's or too large leaves the graph as it was.
bool graph_load(Graph *graph, uint64_t net_hash, const char *path, int64_t *count, Error *error);
