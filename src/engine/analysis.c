#include "engine/analysis.h"

#include <stdlib.h>

Analysis *analysis_of_report(const SearchReport *report) {
    size_t pv_moves = 0;
    for (int i = 0; i < report->move_count; i++)
        pv_moves += (size_t)report->moves[i].pv_length;
    Analysis *analysis = malloc(sizeof *analysis + (size_t)report->move_count * sizeof(MoveAnalysis) +
                                pv_moves * sizeof(Move));
    if (!analysis)
        return NULL;
    const ShownScore best = report_shown_score(report, &report->moves[0]);
    *analysis = (Analysis){.position = report->position,
                           .best = report->moves[0].move,
                           .score = best.score,
                           .mate = best.mate,
                           .depth = report->depth,
                           .seldepth = report->seldepth,
                           .nodes = report->nodes,
                           .evaluations = report->evaluations,
                           .elapsed_ms = report->elapsed_ms,
                           .move_count = report->move_count};
    Move *pv = (Move *)(analysis->moves + report->move_count);
    for (int i = 0; i < report->move_count; i++) {
        const MoveReport *move = &report->moves[i];
        const ShownScore shown = report_shown_score(report, move);
        analysis->moves[i] = (MoveAnalysis){.move = move->move,
                                            .visits = move->visits,
                                            .prior = move->prior,
                                            .has_score = report_has_score(report, move),
                                            .score = shown.score,
                                            .mate = shown.mate,
                                            .pv_length = move->pv_length,
                                            .pv = pv};
        memcpy(pv, move->pv, (size_t)move->pv_length * sizeof *pv);
        pv += move->pv_length;
    }
    return analysis;
}

Analysis *analysis_of_ended_game(const Position *position) {
    const int outcome = position_checkers(position, position->side) ? OUTCOME_LOSS : OUTCOME_DRAW;
    Analysis *analysis = malloc(sizeof *analysis);
    if (analysis)
        *analysis = (Analysis){
            .position = *position, .best = NO_MOVE, .score = proven_summary(outcome, 0, false).score};
    return analysis;
}
