// What one search lays over its root node. None of it enters the graph, which outlives the search.
#pragma once

#include "chess/tablebase.h"
#include "mcts/graph/node.h"

// The arrays are indexed like the root's edges.
typedef struct RootView {
    float priors[MAX_MOVES];  // For the game's real history, and with noise.
    bool allowed[MAX_MOVES];  // `searchmoves` does not rule it out.
    bool pruned[MAX_MOVES];   // Gets no more visits for now. One allowed move at least is not.
    bool favoured[MAX_MOVES]; // It is short of its share under MultiPV, and gets the next visits.
    // From ply 100 of the 50-move counter on, a move that does not reset it or end the game lets either side
    // claim a draw. The host may well play on, so the graph ranks such moves as if nobody would claim.
    bool has_claims, claimable[MAX_MOVES];
    // What the tablebases know of the root. If they have distances, the search only chooses among the moves
    // that keep the result, and probes no other position.
    TableKnowledge tables;
    TableVerdict verdicts[MAX_MOVES]; // Zero while the tables are silent.
    int best_rank;                    // The highest rank among the verdicts of the allowed moves.
} RootView;

// Whether `searchmoves` and the tablebases let the move have visits.
static inline bool is_searchable(const RootView *view, int index) {
    return view->allowed[index] && view->verdicts[index].rank == view->best_rank;
}

// What is proven of a root move. A claimable one counts as unproven unless it loses, so that it keeps getting
// visits and is ranked against the others.
static inline Bounds root_bounds(const RootView *view, int index, const Edge *edge) {
    return view->claimable[index] && edge->upper != OUTCOME_LOSS ? UNBOUNDED : edge_bounds(edge);
}

// A root move's score, cut to what is proven: a move that is proven not to win is no better than a draw,
// whatever the mean of its visits says. Below the root this is not done, because so many sudden draws in the
// means would hide the way to a mate.
static inline Score root_score(const Edge *edge) {
    const float wl = edge->score.wl;
    if ((edge->lower == OUTCOME_DRAW && wl < 0) || (edge->upper == OUTCOME_DRAW && wl > 0))
        return (Score){0, 1, edge->score.m};
    return edge->score;
}
