#include "chess/line.h"

#include <ctype.h>
#include <string.h>

#include "chess/notation.h"
#include "chess/san.h"

bool line_add(Line *line, Move move, Error *error) {
    if (line->count == MAX_LINE_PLIES)
        return FAIL(error, "the game is longer than %d plies", MAX_LINE_PLIES);
    line->moves[line->count++] = move;
    return true;
}

Position line_end(const Line *line) {
    Position position = line->start;
    for (int i = 0; i < line->count; i++) {
        const Position before = position;
        position_play(&before, line->moves[i], &position);
    }
    return position;
}

static bool skip_word(const char **cursor, const char *word) {
    const char *after = *cursor;
    if (!text_is_any_case(text_next_word(&after), word))
        return false;
    *cursor = after;
    return true;
}

// Up to a semicolon or the end.
static bool parse_moves(const char **cursor, Line *line, Error *error) {
    Position position = line->start;
    for (;;) {
        Text rest = text_next_word(cursor);
        const Text word = text_next_part(&rest, ';');
        *cursor = word.start + word.length;
        if (!word.length)
            return true;
        const Position before = position;
        Move move = move_from_uci(&before, word);
        if (move == NO_MOVE)
            move = move_from_san(&before, word, error);
        if (move == NO_MOVE || !line_add(line, move, error))
            return false;
        position_play(&before, move, &position);
    }
}

// What follows the position is taken for EPD's operations, which are ignored. This refuses what must not be
// ignored silently: moves without the keyword `moves`, and a second FEN.
static bool check_operations(const char *operations, const Position *position, Error *error) {
    const Text word = text_next_word(&operations);
    const size_t digits = strspn(word.start, "0123456789");
    const bool is_move_number =
        digits && word.start[digits] == '.' && !isdigit((unsigned char)word.start[digits + 1]);
    // The comments c0 to c9, and the depths D1 to D9 of perft files, look like pawn moves.
    const bool is_opcode =
        word.length == 2 && (word.start[0] == 'D' || (word.start[0] == 'c' && strchr(operations, '"')));
    Error ignored;
    if (is_move_number || text_is_any_case(word, "move") || text_is_any_case(word, "moves:") ||
        (!is_opcode && move_from_san(position, word, &ignored) != NO_MOVE))
        return FAIL(error, "expected 'moves' after the position, not '%.*s'", TEXT_ARGS(word));
    const size_t board = strspn(word.start, "pnbrqkPNBRQK12345678/");
    return board < 15 || !memchr(word.start, '/', board) ||
           FAIL(error, "there are two positions on one line");
}

bool line_parse(const char *text, Line *line, Notifier notifier, Error *error) {
    const char *start_fen = START_FEN;
    line->count = 0;
    skip_word(&text, "position");
    skip_word(&text, "fen");
    if (!fen_parse(skip_word(&text, "startpos") ? &start_fen : &text, &line->start, notifier, error))
        return false;
    text += strspn(text, " \t;");
    if (skip_word(&text, "moves")) {
        if (!parse_moves(&text, line, error))
            return false;
    } else if (!check_operations(text, &line->start, error)) {
        return false;
    }
    return epd_apply_operations(text, &line->start, error);
}
