#include "uci/info.h"

#include <inttypes.h>
#include <math.h>

#include "chess/notation.h"
#include "engine/output.h"
#include "net/policy.h"

typedef struct TextLine {
    char text[2048];
} TextLine;

#define APPEND(line, ...) text_append((line)->text, sizeof(line)->text, __VA_ARGS__)

// The formulas and their constants are lc0's, so that hosts and users see the scores that they are used to.
static double centipawns(const InfoFormat *format, const SearchReport *report, Score score, float mu) {
    const double v = CLAMP(score.wl, -1, 1);
    const double q =
        v + (double)((report->position.side == WHITE ? format->draw_score : -format->draw_score) * score.d);
    switch (format->display.score_type) {
    case SCORE_CENTIPAWN:
        return centipawns_of(v);
    case SCORE_CENTIPAWN_WITH_DRAWSCORE:
        return centipawns_of(q);
    case SCORE_CENTIPAWN_2019:
        return 295 * v / (1 - 0.976953126 * pow(v, 14));
    case SCORE_CENTIPAWN_2018:
        return 290.680623072 * tan(1.548090806 * v);
    case SCORE_WIN_PERCENTAGE:
        return 5000 * v + 5000;
    case SCORE_Q:
        return 10000 * q;
    case SCORE_W_L:
        return 10000 * v;
    default:
        return mu_centipawns(score, mu, report->traits.has_wdl);
    }
}

static void append_wdl(TextLine *line, Score score) {
    int wdl[3];
    thousandths_of(score, wdl);
    APPEND(line, " wdl %d %d %d", wdl[0], wdl[1], wdl[2]);
}

static void append_score(TextLine *line, const InfoFormat *format, const SearchReport *report,
                         const MoveReport *move) {
    const ShownScore shown = report_shown_score(report, move);
    const Score score = shown.score;
    if (shown.mate) {
        APPEND(line, " score mate %d", shown.mate);
    } else if (shown.is_by_table) {
        // A tablebase's win scores above what any evaluation reaches, and the nearer win scores higher.
        const int plies = report->is_in_tables ? move->verdict.plies : (int)fminf(score.m, 999);
        APPEND(line, " score cp %d", (int)score.wl * (19999 - plies));
    } else {
        APPEND(line, " score cp %d", (int)centipawns(format, report, score, shown.mu));
    }
    if (format->display.show_wdl)
        append_wdl(line, score);
    if (format->display.show_moves_left && report->traits.has_moves_left)
        APPEND(line, " movesleft %d", (int)fminf((1 + score.m) / 2, 1e6F));
}

static void print_pv_line(const InfoFormat *format, const SearchReport *report, int index) {
    const MoveReport *move = &report->moves[index];
    TextLine line = {""};
    APPEND(&line, "info depth %d seldepth %d time %" PRId64 " nodes %" PRId64, report->depth,
           report->seldepth, (int64_t)report->elapsed_ms,
           format->display.per_pv_counters ? move->visits : report->nodes);
    // The position's score may stand for the best move's, and hosts need one, but it says nothing of the
    // others.
    if (index == 0 || report_has_score(report, move))
        append_score(&line, format, report, move);
    if (report->working_ms >= 1) {
        APPEND(&line, " nps %.0f", 1000 * (double)report->playouts / report->working_ms);
        if (format->display.show_eps)
            APPEND(&line, " eps %.0f", 1000 * (double)report->evaluations / report->working_ms);
    }
    APPEND(&line, " hashfull %d tbhits %" PRId64, report->fullness, report->table_hits);
    if (format->numbers_lines)
        APPEND(&line, " multipv %d", index + 1);
    APPEND(&line, " pv");
    for (int i = 0; i < move->pv_length; i++)
        APPEND(&line, " %s", move_to_uci(move->pv[i], format->display.chess960).text);
    output_line("%s", line.text);
}

// Nibbler splits these at blanks, so every width and blank is as lc0 has it.
static void print_stats_line(const char *name, const char *index, const MoveReport *move, bool is_root) {
    TextLine line = {""};
    APPEND(&line, "info string %-5s (%s) N: %7" PRIu32 " (+%2" PRIu32 ") (P: %5.*f%%) ", name, index,
           move->visits, move->in_flight, move->prior >= 0.99995F ? 1 : 2, 100 * (double)move->prior);
    if (move->visits)
        APPEND(&line, "(WL: %8.5f) (D: %5.3f) (M: %4.1f) ", (double)move->score.wl, (double)move->score.d,
               (double)move->score.m);
    else
        APPEND(&line, "(WL:  -.-----) (D: -.---) (M:  -.-) ");
    APPEND(&line, "(Q: %8.5f) ", (double)move->q);
    if (!is_root)
        APPEND(&line, "(U: %6.5f) (S: %8.5f) ", (double)move->u, (double)move->puct);
    if (move->has_own_wl)
        APPEND(&line, "(V: %7.4f) ", (double)move->own_wl);
    else
        APPEND(&line, "(V:  -.----) ");
    const Bounds bounds = move->is_claimable ? UNBOUNDED : move->bounds;
    if (is_proven(bounds))
        APPEND(&line, "(T) ");
    else if (bounds.lower == OUTCOME_DRAW || bounds.upper == OUTCOME_DRAW)
        APPEND(&line, bounds.lower == OUTCOME_DRAW ? "(W) " : "(L) ");
    output_line("%s", line.text);
}

// Nibbler ranks the moves by this order, the best last, and takes the root's line as the end of a block.
static void print_move_stats(const SearchReport *report) {
    const Orientation orientation = planes_orientation(&report->position, report->traits.input_format);
    for (int i = report->move_count - 1; i >= 0; i--) {
        const MoveReport *move = &report->moves[i];
        TextLine index = {""};
        APPEND(&index, "%-4d", policy_index(move->move, orientation));
        print_stats_line(move_to_uci(move->move, true).text, index.text, move, false);
    }
    TextLine count = {""};
    APPEND(&count, "%4d", report->move_count);
    print_stats_line("node", count.text, &report->root, true);
}

static void print_report(const InfoFormat *format, const SearchReport *report, bool with_stats) {
    output_begin_block();
    for (int i = 0; i < report->line_count; i++)
        print_pv_line(format, report, i);
    if (with_stats)
        print_move_stats(report);
    output_end_block();
}

void info_progress(void *context, const SearchReport *report) {
    const InfoFormat *format = context;
    print_report(format, report, format->display.live_move_stats);
}

void info_answer(void *context, const SearchReport *report, AnswerKind kind) {
    const InfoFormat *format = context;
    const bool chess960 = format->display.chess960;
    output_begin_block();
    if (kind == ANSWER_SEARCHED)
        print_report(format, report, format->display.verbose_move_stats || format->display.live_move_stats);
    else if (kind == ANSWER_GAME_OVER)
        output_line("info depth 0 score %s 0",
                    position_checkers(&report->position, report->position.side) ? "mate" : "cp");
    else if (kind == ANSWER_GUESSED) // Tournament managers insist on a score.
        output_line("info depth 0 time %" PRId64 " nodes 0 score cp 0 pv %s", (int64_t)report->elapsed_ms,
                    move_to_uci(report->moves[0].move, chess960).text);

    const MoveReport *best = kind == ANSWER_SEARCHED || kind == ANSWER_GUESSED ? report->moves : NULL;
    if (best && best->pv_length > 1)
        output_line("bestmove %s ponder %s", move_to_uci(best->move, chess960).text,
                    move_to_uci(best->pv[1], chess960).text);
    else
        output_line("bestmove %s", move_to_uci(best ? best->move : NO_MOVE, chess960).text);
    output_end_block();
}
