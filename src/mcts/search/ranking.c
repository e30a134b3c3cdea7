#include "mcts/search/ranking.h"

#include <stdlib.h>

#include "mcts/search/merit.h"

static int compare_reports(const void *left, const void *right) {
    const MoveReport *a = left;
    const MoveReport *b = right;
    if (a->verdict.rank != b->verdict.rank)
        return b->verdict.rank - a->verdict.rank;
    const int order = compare_merit(merit_of(a->bounds, a->score, a->visits, a->q, a->prior),
                                    merit_of(b->bounds, b->score, b->visits, b->q, b->prior));
    return order ? order : a->move - b->move;
}

static int compare_priors(const void *left, const void *right) {
    const MoveReport *a = left;
    const MoveReport *b = right;
    if (a->verdict.rank != b->verdict.rank)
        return b->verdict.rank - a->verdict.rank;
    if (a->prior != b->prior)
        return a->prior > b->prior ? -1 : 1;
    return a->move - b->move;
}

// A move with a large prior can get the most visits even though it is known to draw. If another move is
// clearly better than a draw, that one goes first.
static void pass_over_needless_draw(SearchReport *report) {
    const MoveReport *first = report->moves;
    const bool draws =
        first->is_claimable || (is_proven(first->bounds) && first->bounds.lower == OUTCOME_DRAW);
    if (report->is_in_tables || !draws)
        return;
    for (int i = 1; i < report->move_count; i++) {
        const MoveReport *move = &report->moves[i];
        if (move->visits > 1 && !move->is_claimable && move->q > first->q + 0.1F) {
            report_promote(report, i);
            return;
        }
    }
}

// Q with the moves-left term, less a margin for chance that shrinks as the visits grow.
static float assured_q(const MoveReport *move) {
    const float caution = 0.7F;
    return move->puct - move->u - (is_proven(move->bounds) ? 0 : caution / sqrtf((float)move->visits));
}

// Puts the move with the best value first, among those with enough visits (BestMoveMinShare). Visits lag
// behind values: a move that has just been found better needs many to overtake the old favourite.
static void choose_by_value(SearchReport *report, const SearchParams *params) {
    const MoveReport *moves = report->moves;
    if (params->choice_share >= 1 || moves[0].bounds.lower == OUTCOME_WIN)
        return;
    const float least = fmaxf(params->choice_share * (float)moves[0].visits, 2);
    // Only the lines that are shown get their promised share, so no other may take the place of one.
    const bool has_shares = params->multi_pv > 1 && params->multi_pv_share > 0;
    const int count = has_shares ? MIN(report->move_count, params->multi_pv) : report->move_count;
    int best = 0;
    for (int i = 1; i < count; i++)
        if ((float)moves[i].visits >= least && moves[i].verdict.rank == moves[0].verdict.rank &&
            moves[i].bounds.upper != OUTCOME_LOSS && assured_q(&moves[i]) > assured_q(&moves[best]))
            best = i;
    report_promote(report, best);
}

void rank_moves(SearchReport *report, const SearchParams *params) {
    if (report->is_by_policy) {
        qsort(report->moves, (size_t)report->move_count, sizeof *report->moves, compare_priors);
        return;
    }
    qsort(report->moves, (size_t)report->move_count, sizeof *report->moves, compare_reports);
    choose_by_value(report, params);
    pass_over_needless_draw(report);
}
