// The search graph's nodes and edges.
//
// A node is a position, and holds only the net's evaluation of it. Visits and values are on the edges, so a
// node's totals are always recomputed from them, and a position that several moves lead to is one node.
#pragma once

#include <string.h>

#include "base/half.h"
#include "chess/game.h"
#include "mcts/score.h"
#include "os/thread.h"

// An offset into the graph's arena, in units of 8 bytes. 0 is none.
typedef uint32_t NodeId;

// A move's probability by the net's policy, in one byte: a float with 4 bits each of exponent and mantissa,
// from 2^-16 to 1, which sorts as an integer does. 0 is none.
typedef uint8_t Prior;

// A move that has been tried. Its score and bounds are for the player who makes it, and the score's m counts
// the plies after the move.
typedef struct Edge {
    NodeId child; // A hint: read it with graph_child(), and check the child's key.
    uint32_t visits;
    Score score;
    unsigned in_flight : 26; // Visits that have gone down this edge, and have no result yet.
    unsigned child_lap : 1;  // Graph.laps of the child's region, when the link was made.
    unsigned by_table : 1;   // With the next two and `span`, the edge's Bounds, packed.
    signed lower : 2, upper : 2;
    Move move;
    Prior prior;
    uint8_t span; // Counted from the position before the move.
} Edge;

// What makes two positions of a search the same node. The order of the moves before is not part of it.
typedef struct NodeKey {
    uint64_t hash;  // The board, and the positions whose return would be a threefold repetition.
    uint32_t check; // More bits of the board: a false match would play illegal moves.
    uint8_t bucket; // The range of 50-move counters that share the node. See EXACT_CLOCK.
    uint8_t
        clock; // The exact 50-move counter. It is not stored, and only decides whether a node's proofs hold.
} NodeKey;

// Below EXACT_CLOCK, counters in one bucket share a node. From there on the 50-move rule is within the
// search's reach, and each has its own. A lower counter gets its own too, in the bucket PINNED_BUCKETS + the
// counter, when the shared node holds a proof that it leaves no room for.
enum { CLOCK_BUCKET_PLIES = 8, EXACT_CLOCK = 80, PINNED_BUCKETS = 128 };

typedef enum {
    NODE_PENDING,   // Some thread has it in a batch.
    NODE_ABANDONED, // That batch was given up. The next visitor evaluates it.
    NODE_LOADED, // From a file, which could say anything: no move of it is played until node_is_playable().
    NODE_READY,
} NodeState;

// The key, `next` and `move_count` never change while threads run. `lock` guards the rest, edges included.
// Most moves are never tried, so a node keeps only their priors, and they are generated again when needed.
typedef struct Node {
    uint16_t move_count, edge_count;
    uint32_t check;
    uint64_t hash;
    NodeId next;    // The next node in the hash table's chain.
    uint32_t edges; // Where the block of its edges is in the arena. They are in order of falling prior.
    Score own;      // The net's evaluation, for the side to move.
    Move likeliest; // The first edge's move, or NO_MOVE. It saves generating the moves for that one.
    uint8_t bucket;
    _Atomic uint8_t span; // The largest span of its edges' proofs, or more. It may be read without the lock.
    unsigned char state : 4;
    unsigned char idle_laps : 4; // The collector's laps since the last visit.
    int8_t trust;                // `own` counts for 1 + trust / TRUST_PER_VISIT visits in the node's mean.
    SpinLock lock;
    Prior next_prior; // The largest of `priors`, which is that of the next move to get an edge.
    Prior priors[];   // In the order of generate_moves(). 0 for a move that has an edge.
} Node;

enum { TRUST_PER_VISIT = 32 };

_Static_assert(sizeof(Edge) == 28 && offsetof(Node, priors) == 44, "the docs give these sizes");

// A position's legal moves, which are generated when they are first asked for.
typedef struct LazyMoves {
    const Position *position;
    MoveList list;
} LazyMoves;

static inline void lazy_moves_start(LazyMoves *moves, const Position *position) {
    moves->position = position;
    moves->list.count = 0;
}

const MoveList *lazy_moves(LazyMoves *moves);

NodeKey node_key(const Game *game);

// Whether an edge that leads to this node may be followed for a position with that key.
bool node_serves(const Node *node, NodeKey key);

// Whether positions with different 50-move counters use this node.
static inline bool node_is_shared(const Node *node) {
    return node->bucket < EXACT_CLOCK;
}

// Whether the proofs on its edges hold at that 50-move counter.
static inline bool node_suits_clock(const Node *node, int clock) {
    return !node_is_shared(node) ||
           clock + atomic_load_explicit(&node->span, memory_order_relaxed) <= FIFTY_MOVE_PLIES;
}

// Stores the evaluation, and makes the node ready. `priors` is in the order of `moves`.
void node_set_evaluation(Node *node, Score own, const Move *moves, const float *priors);

static inline bool node_has_evaluation(const Node *node) {
    return node->state >= NODE_LOADED;
}

// Whether the node's moves may be played. A node from a file is checked here, once: it becomes ready if its
// moves are the position's legal ones.
bool node_is_playable(Node *node, const Edge *edges, LazyMoves *moves);

// Makes `next_prior` agree with `priors`.
void node_find_next_prior(Node *node);

// An edge for the likeliest move that has none.
Edge node_take_move(Node *node, LazyMoves *moves);

// The weight that an evaluation deserves, by the net's estimate of its squared error; 0 is no estimate.
int8_t trust_for_error(float error);

// The node's value: the mean of its own evaluation and of its edges' scores, weighted by their visits. With
// `proofs`, edges that are proven can prove the node, and the proof replaces the mean.
Summary node_summarize(const Node *node, const Edge *edges, bool proofs);

// Counts `visits` more for an edge of the node, which found the position after the move to be as `child`
// says. `clock` is the 50-move counter there.
void edge_absorb(Node *node, Edge *edge, const Summary *child, int clock, uint32_t visits);

// Sets the edge's span, and raises the node's if that is lower.
void edge_set_span(Node *node, Edge *edge, int span);

// Counts a visit that ended in a draw by repetition, after a cycle of that many plies. That belongs to the
// path that the visit took, so it moves the edge's value and proves nothing.
void edge_absorb_repetition(Edge *edge, int cycle);

static inline Bounds edge_bounds(const Edge *edge) {
    return (Bounds){edge->lower, edge->upper, edge->by_table, edge->span};
}

static inline Edge fresh_edge(Move move, Prior prior) {
    return (Edge){.lower = OUTCOME_LOSS, .upper = OUTCOME_WIN, .move = move, .prior = prior};
}

// The largest Prior stands for the float 1.
enum { PRIOR_SHIFT = 19, PRIOR_BIAS = (127 << 23) - (UINT8_MAX << PRIOR_SHIFT) };

static inline float prior_value(Prior prior) {
    return float_from_bits(((uint32_t)prior << PRIOR_SHIFT) + PRIOR_BIAS);
}
