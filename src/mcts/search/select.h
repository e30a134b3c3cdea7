// PUCT: which moves a node's next visits go to. The formulas for exploration, for the value of an untried
// move (first play urgency) and for the moves-left term are lc0's.
#pragma once

#include "mcts/graph/graph.h"
#include "mcts/params.h"
#include "mcts/search/root_view.h"

// A node as selection sees it. The node must stay locked while this is in use.
typedef struct Selector {
    const SearchParams *params;
    const Node *node;
    const RootView *root; // NULL below the root.
    Summary summary;
    float draw_score;       // For the side to move.
    float exploration;      // What multiplies a move's prior over its visits.
    float visited_policy;   // The sum of the priors of the moves that have visits.
    float first_play_value; // The Q that a move without visits is assumed to have.
    float claim_discount; // Comes off the claimable moves' values, so that the best is worth a draw at most.
    const MovesLeftParams *length; // NULL unless the moves-left term applies.
} Selector;

Selector selector_for(const SearchParams *params, const Graph *graph, const Node *node, const RootView *root,
                      const Position *position, bool has_moves_left);

// The next visit goes to the move with the highest PUCT score, which is
// q + length_bonus + weight / (1 + its visits, with those in flight).
typedef struct MoveTerms {
    float q, length_bonus, weight;
} MoveTerms;

// `edge` is NULL for a move that has none yet.
MoveTerms selector_terms(const Selector *selector, int index, const Edge *edge);

// Shares out `visits` as that many single choices would, and counts them as in flight. Writes each edge's
// share, and returns how many entries that took. Visits are lost only if the graph is full.
int selector_allot(const Selector *selector, Graph *graph, Node *node, LazyMoves *moves, uint32_t visits,
                   uint32_t shares[MAX_MOVES]);
