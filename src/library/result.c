#include "library/result.h"

#include <stdlib.h>

#include "chess/notation.h"

static void write_move(char text[6], Move move, bool chess960) {
    const MoveText written = move_to_uci(move, chess960);
    text_copy(text_of(move == NO_MOVE ? "" : written.text), text, sizeof written.text);
}

// Returns the end of the line, after its terminator.
static char *write_line(char *text, const MoveAnalysis *move, bool chess960) {
    for (int i = 0; i < move->pv_length; i++) {
        write_move(text, move->pv[i], chess960);
        text += strlen(text);
        *text++ = i + 1 < move->pv_length ? ' ' : '\0';
    }
    return text;
}

static leeward_result *convert(const Analysis *analysis, bool chess960) {
    size_t size = sizeof(leeward_result);
    for (int i = 0; i < analysis->move_count; i++)
        size += sizeof(leeward_move) + (size_t)analysis->moves[i].pv_length * sizeof(MoveText);
    leeward_result *result = malloc(size);
    if (!result)
        return NULL;
    leeward_move *moves = (leeward_move *)(result + 1);
    char *text = (char *)(moves + analysis->move_count);
    *result = (leeward_result){.q = analysis->score.wl,
                               .d = analysis->score.d,
                               .m = analysis->score.m,
                               .mate = analysis->mate,
                               .depth = analysis->depth,
                               .seldepth = analysis->seldepth,
                               .move_count = analysis->move_count,
                               .nodes = analysis->nodes,
                               .evaluations = analysis->evaluations,
                               .time_ms = analysis->elapsed_ms,
                               .moves = moves};
    write_move(result->bestmove, analysis->best, chess960);
    for (int i = 0; i < analysis->move_count; i++) {
        const MoveAnalysis *move = &analysis->moves[i];
        const Score score = move->has_score ? move->score : (Score){NAN, NAN, NAN};
        moves[i] = (leeward_move){.visits = move->visits,
                                  .prior = move->prior,
                                  .q = score.wl,
                                  .d = score.d,
                                  .m = score.m,
                                  .mate = move->mate,
                                  .pv = text};
        write_move(moves[i].move, move->move, chess960);
        text = write_line(text, move, chess960);
    }
    return result;
}

leeward_result *result_take(Analysis *analysis, bool chess960, Error *error) {
    leeward_result *result = analysis ? convert(analysis, chess960) : NULL;
    if (!result)
        error_set(error, "out of memory for a search's result");
    free(analysis);
    return result;
}
