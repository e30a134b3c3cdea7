// The order of a position's moves, for the report and the PV.
#pragma once

#include "mcts/score.h"

typedef struct Merit {
    int proof; // 2 for a mate, 1 for a win by the tables, and the negatives for losses.
    float plies, q, prior;
    uint32_t visits;
} Merit;

static inline Merit merit_of(Bounds bounds, Score score, uint32_t visits, float q, float prior) {
    int proof = 0;
    if (is_proven(bounds))
        proof = bounds.by_table ? bounds.lower : 2 * bounds.lower;
    return (Merit){proof, score.m, q, prior, visits};
}

// Negative if `a` is the better move: the shortest win first, the longest loss last, and between them by
// visits.
static inline int compare_merit(Merit a, Merit b) {
    if (a.proof != b.proof)
        return b.proof - a.proof;
    if (a.proof && a.plies != b.plies)
        return a.plies < b.plies ? -a.proof : a.proof;
    if (a.visits != b.visits)
        return a.visits > b.visits ? -1 : 1;
    if (a.q != b.q)
        return a.q > b.q ? -1 : 1;
    return (a.prior < b.prior) - (a.prior > b.prior);
}
