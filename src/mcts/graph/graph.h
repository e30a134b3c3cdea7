// The store of nodes: one arena of fixed size, and a hash table to find a position in it.
// Any number of threads may find, add and open edges. Clearing and collecting need the graph to themselves.
#pragma once

#include "mcts/graph/node.h"
#include "mcts/graph/settings.h"
#include "os/memory.h"

// 32-bit offsets in units of 8 bytes reach this far.
enum { MAX_GRAPH_MEGABYTES = 32768 };

// The arena is a row of regions, which the collector takes one at a time. A region is a row of nodes and
// blocks.
typedef struct Graph {
    uint64_t *arena;
    uint32_t capacity; // In the arena's units.
    int region_shift;  // A region has 2 to this many.
    _Atomic(NodeId) *buckets;
    uint32_t bucket_count;
    uint8_t *laps;        // For each region, 0 or 1. It flips when the collector moves the region's nodes.
    uint32_t collections; // Since the graph was empty.
    uint32_t limit;       // The free units are those from `used` to here.
    GraphSettings settings;
    bool holds_file; // It has not been emptied since it was last loaded or saved.
    int megabytes;
    Pages pages;
    char apart[64]; // All threads write `used`, which must not cost them the cache line of the rest.
    _Atomic uint32_t used;
    char apart_after[64];
} Graph;

// The head of a node's edges, or of a gap.
typedef struct Block {
    uint16_t zero; // Where a node has its number of moves.
    uint16_t units;
    NodeId owner; // 0 for a gap.
} Block;

// Everything, the hash table too, fits within that size. Frees what the graph held before.
bool graph_reserve(Graph *graph, int megabytes, Error *error);
void graph_release(Graph *graph);
void graph_clear(Graph *graph);

static inline bool graph_is_empty(const Graph *graph) {
    return graph->used <= 1 && !graph->collections;
}

// Clears it, and tells the user why if there was anything in it.
void graph_discard(Graph *graph, Notifier notifier, const char *reason);

// In thousandths.
int graph_fullness(const Graph *graph);

// Whether there is room for one more node, with the edges of all its moves.
bool graph_has_room(const Graph *graph);

NodeId graph_find(const Graph *graph, NodeKey key);
void graph_prefetch(const Graph *graph, NodeKey key);

// The node that an edge's visit goes to: its `child` if that serves, or else what graph_find() gives.
// If that node holds a proof which the 50-move counter leaves no room for, the key is changed to that of the
// counter's own node, and this returns that one.
NodeId graph_follow(const Graph *graph, NodeId child, NodeKey *key);

// Adds a node, or finds the one that another thread has just added. It starts out abandoned, so that the
// first thread to lock it evaluates it. 0 if the graph is full.
NodeId graph_add(Graph *graph, NodeKey key, int move_count);

// Gives the likeliest moves an edge, until the node has `count`. It must be locked. False if the graph is
// full.
bool graph_open_edges(Graph *graph, Node *node, int count, LazyMoves *moves);

// The edge of a legal move, which is opened if need be. The node must be locked. NULL if the graph is full.
Edge *graph_open_edge_of(Graph *graph, Node *node, Move move, LazyMoves *moves);

// As graph_open_edges(), but it leaves the new edges for the caller to fill.
bool graph_grow_edges(Graph *graph, Node *node, int count);

// Drops the coldest nodes of the next region, but not `root`, which may be 0. The edges into them keep what
// was found. It takes a few milliseconds whatever the graph's size, and may have to be repeated until there
// is room. Call it only when there is none. Nodes move: returns the root's new id.
NodeId graph_collect(Graph *graph, NodeId root);

static inline Node *graph_node(const Graph *graph, NodeId id) {
    return (Node *)(graph->arena + id);
}

static inline Block *graph_block(const Graph *graph, uint32_t unit) {
    return (Block *)(graph->arena + unit);
}

static inline Edge *graph_edges(const Graph *graph, const Node *node) {
    return (Edge *)(graph->arena + node->edges + 1);
}

// 0 if the collector has been in the child's region since the link was made.
static inline NodeId graph_child(const Graph *graph, const Edge *edge) {
    return edge->child_lap == graph->laps[edge->child >> graph->region_shift] ? edge->child : 0;
}

static inline void graph_link(const Graph *graph, Edge *edge, NodeId child) {
    edge->child = child;
    edge->child_lap = graph->laps[child >> graph->region_shift];
}

// One bit tells an old link only for one lap of the collector, so this is done at least once in each.
void graph_forget_old_links(const Graph *graph, const Node *node);

uint32_t graph_node_units(int move_count);
uint32_t graph_block_units(int edge_count, int move_count);
_Atomic(NodeId) *graph_bucket(const Graph *graph, uint64_t hash);
