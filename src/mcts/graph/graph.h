// The store of nodes: one arena of fixed size, and a hash table to find a position in it.
// Any number of threads may find, add and open edges. Clearing and collecting need the graph to themselves.
#pragma once

#include "chess/tablebase.h"
#include "mcts/graph/node.h"
#include "mcts/graph/settings.h"
#include "os/memory.h"

// 32-bit offsets in units of 8 bytes reach this far.
enum { MAX_GRAPH_MEGABYTES = 32768 };

// The arena is measured in units of 8 bytes. It is a row of regions, which the collector takes one at a time;
// one pass over all of them is a lap. A region is a row of nodes, blocks of edges, and gaps.
typedef struct Graph {
    uint64_t *arena;
    uint32_t capacity;        // In the arena's units.
    int region_shift;         // A region has 1 << region_shift units.
    _Atomic(NodeId) *buckets; // The hash table. Each bucket starts a chain of nodes.
    uint32_t bucket_count;
    uint8_t *laps;        // For each region, 0 or 1. It flips when the collector moves the region's nodes.
    uint32_t collections; // How many regions the collector has done since the graph was empty.
    uint32_t limit;       // The free units are those from `used` to here.
    GraphSettings settings;
    const Tablebase *tables; // What its searches consult and its proofs rest on, or NULL. Its owner sets it.
    bool holds_file;         // It has not been emptied since it was last loaded or saved.
    int megabytes;
    Pages pages;
    char apart[64]; // All threads write `used`, which must not cost them the cache line of the rest.
    _Atomic uint32_t used;
    char apart_after[64];
} Graph;

// What precedes a node's edges in the arena, or starts a gap there.
typedef struct Block {
    uint16_t
        move_count; // Always 0. A Node starts with the same field and never has 0, which tells them apart.
    uint16_t units; // The size, with this head.
    NodeId owner;   // The node whose edges follow, or 0 for a gap.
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

// How full it is, in thousandths.
int graph_fullness(const Graph *graph);

// Whether there is room for one more node, with the edges of all its moves.
bool graph_has_room(const Graph *graph);

// The node with exactly that key, or 0.
NodeId graph_find(const Graph *graph, NodeKey key);

// Starts to fetch the key's bucket into the processor's cache.
void graph_prefetch(const Graph *graph, NodeKey key);

// The node for a position, or 0 if it has none. `child` is the link of the edge that leads there, or 0; if it
// is right for the key, it saves the lookup.
// A node that several 50-move counters share may hold a proof that this counter leaves no room for. Then *key
// is changed to the key of a node for this counter alone, and the result is that node.
NodeId graph_follow(const Graph *graph, NodeId child, NodeKey *key);

// Adds a node, or finds the one that another thread has just added. It starts out abandoned, so that the
// first thread to lock it evaluates it. 0 if the graph is full.
NodeId graph_add(Graph *graph, NodeKey key, int move_count);

// Gives the likeliest moves an edge, until the node has `count`. It must be locked. False if the graph is
// full.
bool graph_open_edges(Graph *graph, Node *node, int count, LazyMoves *moves);

// The edge of a legal move, which is opened if need be. The node must be locked. NULL if the graph is full.
Edge *graph_open_edge_of(Graph *graph, Node *node, Move move, LazyMoves *moves);

// Makes room for the node to have `count` edges, and leaves the new ones for the caller to fill. The node
// must be locked. False if the graph is full.
bool graph_grow_edges(Graph *graph, Node *node, int count);

static inline uint32_t graph_region_count(const Graph *graph) {
    return graph->capacity >> graph->region_shift;
}

static inline Node *graph_node(const Graph *graph, NodeId id) {
    return (Node *)(graph->arena + id);
}

static inline Block *graph_block(const Graph *graph, uint32_t unit) {
    return (Block *)(graph->arena + unit);
}

static inline Edge *graph_edges(const Graph *graph, const Node *node) {
    return (Edge *)(graph->arena + node->edges + 1);
}

// The node that the edge links to. It is 0 if there is none, or if the collector has been in that node's
// region since the link was made; the node must then be looked up by its key.
static inline NodeId graph_child(const Graph *graph, const Edge *edge) {
    return edge->child_lap == graph->laps[edge->child >> graph->region_shift] ? edge->child : 0;
}

static inline void graph_link(const Graph *graph, Edge *edge, NodeId child) {
    edge->child = child;
    edge->child_lap = graph->laps[child >> graph->region_shift];
}

// Clears the node's links that are out of date. A link's one bit would match again after a second collection
// of the child's region, so this must be done for every node at least once in each lap.
void graph_forget_old_links(const Graph *graph, const Node *node);

// The sizes of a node and of its block of edges, in the arena's units.
uint32_t graph_node_units(int move_count);
uint32_t graph_block_units(int edge_count, int move_count);

_Atomic(NodeId) *graph_bucket(const Graph *graph, uint64_t hash);
