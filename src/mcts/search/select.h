// PUCT: which moves a node's next visits go to.
#pragma once

#include "chess/tablebase.h"
#include "mcts/graph/graph.h"
#include "mcts/params.h"

// What one search lays over its root node, by edge. None of it enters the shared graph.
typedef struct RootView {
    float priors[MAX_MOVES];  // For the game's real history, and with noise.
    bool allowed[MAX_MOVES];  // By `searchmoves`.
    bool pruned[MAX_MOVES];   // Gets no more visits for now. One allowed move at least is not.
    bool favoured[MAX_MOVES]; // It is short of its share under MultiPV, and gets the next visits.
    // From ply 100 of the 50-move counter on, a move that does not reset it or end the game lets either side
    // claim a draw. The host may well play on, so the graph ranks such moves as if nobody would claim.
    bool has_claims, claimable[MAX_MOVES];
    // With distances, the search only chooses among the safe moves, and probes nothing more.
    TableKnowledge tables;
    TableVerdict verdicts[MAX_MOVES]; // Zero while the tables are silent.
    int best_rank;                    // Of the allowed moves.
} RootView;

static inline bool is_searchable(const RootView *view, int index) {
    return view->allowed[index] && view->verdicts[index].rank == view->best_rank;
}

// What is proven of a root move. Nothing is of a claimable one, which must go on being ranked.
static inline Bounds root_bounds(const RootView *view, int index, const Edge *edge) {
    return view->claimable[index] && edge->upper != OUTCOME_LOSS ? UNBOUNDED : edge_bounds(edge);
}

// A mean lags behind a proof: a move that is proven not to win is no better than a draw, whatever its visits
// gave. Only the root goes by this. Below it, so many sudden draws would drown the way to a mate in the
// means.
static inline Score root_score(const Edge *edge) {
    const float wl = edge->score.wl;
    if ((edge->lower == OUTCOME_DRAW && wl < 0) || (edge->upper == OUTCOME_DRAW && wl > 0))
        return (Score){0, 1, edge->score.m};
    return edge->score;
}

// A node as selection sees it. The node must stay locked while this is in use.
typedef struct Selector {
    const SearchParams *params;
    const Node *node;
    const RootView *root; // NULL below the root.
    Summary summary;
    float draw_score;  // For the side to move.
    float exploration; // What multiplies a move's prior over its visits.
    float visited_policy, first_play_value;
    float claim_discount; // Comes off the claimable moves' values, so that the best is worth a draw at most.
    const MovesLeftParams *length; // NULL unless the moves-left term applies.
} Selector;

Selector selector_for(const SearchParams *params, const Graph *graph, const Node *node, const RootView *root,
                      const Position *position, bool has_moves_left);

// A move's claim to the next visit is q + length_bonus + weight / (1 + its visits, with those in flight).
typedef struct MoveTerms {
    float q, length_bonus, weight;
} MoveTerms;

// `edge` is NULL for a move that has none yet.
MoveTerms selector_terms(const Selector *selector, int index, const Edge *edge);

// Shares out `visits` as that many single choices would, and counts them as in flight. Writes each edge's
// share, and returns how many entries that took. Visits are lost only if the graph is full.
int selector_allot(const Selector *selector, Graph *graph, Node *node, LazyMoves *moves, uint32_t visits,
                   uint32_t shares[MAX_MOVES]);
