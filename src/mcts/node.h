// The search graph's nodes and edges.
//
// A node is a position, and holds only the net's opinion of it. Visits and values are on the edges, so a
// node's totals are always recomputed from them, and a position that several moves lead to is one node.
#pragma once

#include <string.h>

#include "base/half.h"
#include "chess/game.h"
#include "os/thread.h"

// An offset into the graph's arena, in units of 8 bytes. 0 is none.
typedef uint32_t NodeId;

typedef struct Score {
    float wl, d; // The chance of a win less that of a loss; the chance of a draw.
    float m;     // Plies to the end of the game.
} Score;

enum { OUTCOME_LOSS = -1, OUTCOME_DRAW = 0, OUTCOME_WIN = 1 };

// The outcomes that are still possible with best play. When the two meet, the outcome is proven.
typedef struct Bounds {
    int lower, upper;
    bool by_table; // The proof rests on a tablebase, so its plies are no distance to mate.
} Bounds;

#define UNBOUNDED ((Bounds){OUTCOME_LOSS, OUTCOME_WIN, false})

// What is known of a position, for its side to move.
typedef struct Summary {
    Score score;
    Bounds bounds;
    uint32_t visits; // The node's own evaluation is the first.
} Summary;

// A move that has been tried, for the player who makes it. Its m counts the plies after the move.
typedef struct Edge {
    NodeId child; // A hint: whoever follows it checks the child's key.
    uint32_t visits;
    Score score;
    unsigned in_flight : 27, by_table : 1;
    signed lower : 2, upper : 2;
} Edge;

typedef struct NodeMove {
    Move move;
    uint16_t prior; // A float with 5 bits of exponent and 11 of mantissa, which sorts as an integer does.
} NodeMove;

// What makes two positions of a search the same node. The order of the moves before is not part of it.
typedef struct NodeKey {
    uint64_t hash;  // The board, and the positions whose return would be a threefold repetition.
    uint32_t check; // More bits of the board: a false match would play illegal moves.
    uint8_t bucket; // Of the 50-move counter.
} NodeKey;

typedef enum {
    NODE_PENDING,   // Some thread has it in a batch.
    NODE_ABANDONED, // That batch was given up. The next visitor evaluates it.
    NODE_READY,
} NodeState;

// The key, `next` and `move_count` never change while threads run. `lock` guards the rest, edges included.
typedef struct Node {
    uint64_t hash;
    uint32_t check;
    NodeId next;    // In the hash table's chain.
    uint32_t edges; // The arena offset of the edges of the first `edge_count` moves.
    Score own;      // The net's evaluation, for the side to move.
    uint16_t move_count, edge_count;
    uint8_t bucket, state;
    SpinLock lock;
    NodeMove moves[]; // By falling prior, once it is ready.
} Node;

_Static_assert(sizeof(Edge) == 24 && sizeof(Node) == 40, "the docs give these sizes");

NodeKey node_key(const Game *game);

// Whether an edge that leads to this node may be followed for a position with that key.
bool node_serves(const Node *node, NodeKey key);

// Stores the evaluation, sorts the moves and makes the node ready. `priors` is in the moves' present order.
void node_set_evaluation(Node *node, Score own, const float *priors);

// With `proofs` off, the outcomes of the edges say nothing of the node's.
Summary node_summarize(const Node *node, const Edge *edges, bool proofs);

// Counts `visits` more, which found the position after the move to be as `child` says.
void edge_absorb(Edge *edge, const Summary *child, uint32_t visits);

// Counts a visit that ended in a draw by repetition, after a cycle of that many plies. That belongs to the
// path that the visit took, so it moves the edge's value and proves nothing.
void edge_absorb_repetition(Edge *edge, int cycle);

static inline Summary proven_summary(int outcome, float plies, bool by_table) {
    return (Summary){
        {(float)outcome, outcome == OUTCOME_DRAW ? 1 : 0, plies}, {outcome, outcome, by_table}, 1};
}

static inline bool is_proven(Bounds bounds) {
    return bounds.lower == bounds.upper;
}

static inline Bounds edge_bounds(const Edge *edge) {
    return (Bounds){edge->lower, edge->upper, edge->by_table};
}

static inline Edge fresh_edge(void) {
    return (Edge){.lower = OUTCOME_LOSS, .upper = OUTCOME_WIN};
}

// Priors from 2^-31 to 1 fit.
enum { PRIOR_BIAS = 96 << 23, PRIOR_SHIFT = 12 };

static inline float node_prior(const Node *node, int index) {
    return float_from_bits(((uint32_t)node->moves[index].prior << PRIOR_SHIFT) + PRIOR_BIAS);
}
