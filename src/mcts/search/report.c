#include "mcts/search/report.h"

void report_promote(SearchReport *report, int index) {
    const MoveReport chosen = report->moves[index];
    memmove(report->moves + 1, report->moves, (size_t)index * sizeof chosen);
    report->moves[0] = chosen;
}

ShownScore report_shown_score(const SearchReport *report, const MoveReport *move) {
    ShownScore shown = {.score =
                            move->is_claimable ? proven_summary(OUTCOME_DRAW, 0, false).score : move->score};
    shown.mu = contempt_for_display(&report->contempt, &shown.score, report->position.side);
    // Hosts check that the PV of a mate ends in mate. So a mate whose line is not known is shown as a
    // tablebase's win is.
    shown.mate = move->lacks_mate_line || move->is_claimable ? 0 : mate_distance(move->bounds, shown.score);
    shown.is_by_table =
        !shown.mate && !move->is_claimable &&
        (report->is_in_tables || move->lacks_mate_line || (is_proven(move->bounds) && move->bounds.by_table));
    if (shown.is_by_table) {
        const int outcome = report->is_in_tables ? move->verdict.outcome : move->bounds.lower;
        shown.score = proven_summary(outcome, shown.score.m, true).score;
    }
    return shown;
}

double mu_centipawns(Score score, double mu, bool has_wdl) {
    const double v = score.wl;
    const double curve = 45 * tan(1.56728071628 * v);
    const bool is_reliable = has_wdl && mu != 0 && fabs(v) + (double)score.d < 0.996;
    // The curve's largest value. With hardly any draws mu has no bound, and could pass for a tablebase's
    // score.
    const double most = 12800;
    if (is_reliable && (fabs(mu) < 1 || fabs(curve) < fabs(100 * mu)))
        return CLAMP(100 * mu, -most, most);
    return curve;
}

void thousandths_of(Score score, int wdl[3]) {
    int win = (int)MAX(lroundf(500 * (1 + score.wl - score.d)), 0);
    int loss = (int)MAX(lroundf(500 * (1 - score.wl - score.d)), 0);
    if (win + loss > 1000) {
        win = CLAMP(win + (1000 - win - loss) / 2, 0, 1000);
        loss = 1000 - win;
    }
    wdl[0] = win;
    wdl[1] = 1000 - win - loss;
    wdl[2] = loss;
}
