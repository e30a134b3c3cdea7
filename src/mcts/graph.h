// The store of nodes: one arena of fixed size, and a hash table to find a position in it.
// Any number of threads may find, add and open edges. Clearing and collecting need the graph to themselves.
#pragma once

#include "mcts/node.h"
#include "os/memory.h"

// 32-bit offsets in units of 8 bytes reach this far.
enum { MAX_GRAPH_MEGABYTES = 32768 };

typedef struct Graph {
    uint64_t *arena;
    uint32_t capacity; // In the arena's units.
    _Atomic(NodeId) *buckets;
    uint32_t bucket_count;
    uint64_t *marks;      // For the collector: a bit for each unit,
    uint32_t *marks_sums; // and for each word of them, the set bits before it.
    uint64_t signature;   // Of the settings that the stored evaluations depend on.
    int megabytes;
    Pages pages;
    _Atomic uint64_t used; // It passes `capacity` when an allocation fails.
} Graph;

// Everything, the collector's tables too, fits within that size. Frees what the graph held before.
bool graph_reserve(Graph *graph, int megabytes, Error *error);
void graph_release(Graph *graph);
void graph_clear(Graph *graph);

// In thousandths.
int graph_fullness(const Graph *graph);

// Whether there is room for one more node, with the edges of all its moves.
bool graph_has_room(const Graph *graph);

NodeId graph_find(const Graph *graph, NodeKey key);
void graph_prefetch(const Graph *graph, NodeKey key);

// The node that an edge's visit goes to: its `child` if that serves, or else what graph_find() gives.
NodeId graph_follow(const Graph *graph, NodeId child, NodeKey key);

// Adds a node, or finds the one that another thread has just added. It starts out abandoned, so that the
// first thread to lock it evaluates it. 0 if the graph is full.
NodeId graph_add(Graph *graph, NodeKey key, const MoveList *moves);

// Gives the node's first `count` moves an edge. The node must be locked. False if the graph is full.
bool graph_open_edges(Graph *graph, Node *node, int count);

// Frees at least half of the arena. It drops whatever `root` (which may be 0) does not lead to, and then the
// least visited nodes; the edges into those keep what was found. Nodes move: returns the root's new id.
NodeId graph_collect(Graph *graph, NodeId root);

static inline Node *graph_node(const Graph *graph, NodeId id) {
    return (Node *)(graph->arena + id);
}

static inline Edge *graph_edges(const Graph *graph, const Node *node) {
    return (Edge *)(graph->arena + node->edges);
}

// For the collector.
uint32_t graph_node_units(int move_count);
uint32_t graph_edge_units(const Node *node);
void graph_index(Graph *graph, NodeId id);
