// A graph as a file. docs/analysis.md has the format.
#pragma once

#include <stdio.h>

#include "mcts/graph/graph.h"

// Tells one graph file from another.
typedef struct GraphStamp {
    int64_t nodes;
    uint32_t checksum;
} GraphStamp;

// No worker may be running. A failed write shows in ferror().
GraphStamp graph_write(const Graph *graph, uint64_t net_hash, FILE *file);

// A file that is cut, damaged, too large, or made with another net or other settings leaves the graph as it
// was.
bool graph_load(Graph *graph, uint64_t net_hash, const SearchParams *params, const char *path,
                GraphStamp *stamp, Error *error);

// What the file says of itself, from its two ends alone. False if it is no graph file.
bool graph_read_stamp(const char *path, GraphStamp *stamp);

// Whether graph_write() would write any node.
bool graph_has_evaluations(const Graph *graph);
