#include "chess/pgn.h"

#include <ctype.h>
#include <string.h>

#include "chess/san.h"

#define BLANKS " \t\r\n\f\v"

// Also a byte-order mark, which files that were joined have in the middle, and the no-break space of web
// pages.
static void skip_blanks(const char **cursor) {
    for (bool has_moved = true; has_moved;) {
        const char *before = *cursor;
        *cursor += strspn(*cursor, BLANKS "\x1a");
        *cursor += strncmp(*cursor, "\xef\xbb\xbf", 3) == 0 ? 3
                   : strncmp(*cursor, "\xc2\xa0", 2) == 0   ? 2
                                                            : 0;
        has_moved = *cursor != before;
    }
}

// Goes to the next tag or word of the main line.
static bool skip_asides(const char **cursor, Error *error) {
    const char *variation = NULL;
    for (int depth = 0;;) {
        skip_blanks(cursor);
        const char c = **cursor;
        if (c == '{' && !strchr(*cursor, '}'))
            return FAIL(error, "a comment is not closed");
        if (depth && (!c || c == '[')) {
            *cursor = variation;
            return FAIL(error, "a variation is not closed");
        }
        if (c == ')' && !depth)
            return FAIL(error, "')' closes no variation");
        if (c == '{') {
            *cursor = strchr(*cursor, '}') + 1;
        } else if (c == ';' || c == '%') {
            *cursor += strcspn(*cursor, "\r\n");
        } else if (c == '(' || depth) {
            variation = depth ? variation : *cursor;
            depth += (c == '(') - (c == ')');
            ++*cursor;
        } else {
            return true;
        }
    }
}

// Names are often saved with quotes that are not escaped, so a tag ends at the first `"]`.
static bool read_tag(const char **cursor, Line *line, Notifier notifier, Error *error) {
    const char *name = *cursor + 1 + strspn(*cursor + 1, " \t");
    const char *value = name + strcspn(name, "\"\r\n");
    const char *end = value;
    while (*value == '"' && (end == value || (*end == '"' && end[1 + strspn(end + 1, " \t")] != ']')))
        end += 1 + strcspn(end + 1, "\"\r\n");
    if (*end != '"')
        return FAIL(error, "a tag must look like [Name \"value\"]");
    if (text_is_any_case(text_trim(text_between(name, value)), "FEN")) {
        char fen[256];
        const char *rest = fen;
        if (!text_copy(text_between(value + 1, end), fen, sizeof fen))
            return FAIL(error, "the FEN is too long");
        if (!fen_parse(&rest, &line->start, notifier, error))
            return false;
    }
    *cursor = strchr(end, ']') + 1;
    return true;
}

static Text word_at(const char *start) {
    const char *end = start + 1;
    while (!strchr(BLANKS "{}();$[*", *end) && strncmp(end, "\xc2\xa0", 2) != 0) // A no-break space.
        end++;
    return text_between(start, end);
}

static bool is_result(Text word) {
    static const char *const RESULTS[] = {"1-0", "0-1", "1/2-1/2", "1/2", "*", "\xc2\xbd-\xc2\xbd"};
    for (int i = 0; i < COUNT_OF(RESULTS); i++)
        if (text_is(word, RESULTS[i]))
            return true;
    return false;
}

// The word without a move number before it. Empty if it is only that, or an annotation: $14, !?, +-, e.p., N.
static Text move_in(Text word) {
    const char *start = word.start;
    const char *end = start + word.length;
    if (*start == '$' || text_is(word, "e.p.") || text_is(word, "N"))
        return text_between(end, end);
    if (*start != '0')
        start += strspn(start, "0123456789");
    start += strspn(start, ".");
    bool has_substance = text_is(text_between(start, end), "--"); // A null move must not pass for a mark.
    for (const char *c = start; c < end; c++)
        has_substance |= isalnum((unsigned char)*c) != 0;
    return text_between(has_substance ? start : end, end);
}

static bool add_move(Line *line, Position *position, Text text, Error *error) {
    // Without its figurine, it would read as a pawn's move.
    if (strncmp(text.start, "\xe2\x99", 2) == 0)
        return FAIL(error, "'%.*s' has a figurine; save the game with letters", TEXT_ARGS(text));
    if (line->count == MAX_LINE_PLIES)
        return FAIL(error, "the game is longer than %d plies", MAX_LINE_PLIES);
    const Position before = *position;
    const Move move = move_from_san(&before, text, error);
    if (move == NO_MOVE)
        return false;
    line->moves[line->count++] = move;
    position_play(&before, move, position);
    return true;
}

PgnStatus pgn_read(const char **cursor, Line *line, Notifier notifier, Error *error) {
    const char *start_fen = START_FEN;
    bool has_tags = false;
    bool has_words = false;
    line->count = 0;
    fen_parse(&start_fen, &line->start, notifier, error);
    for (Position position = line->start; skip_asides(cursor, error);) {
        if (!**cursor || (**cursor == '[' && has_words))
            return has_tags || has_words ? PGN_GAME : PGN_END;
        if (**cursor == '[') {
            if (has_tags && strncmp(*cursor, "[Event ", 7) == 0) // The game before had tags only.
                return PGN_GAME;
            if (!read_tag(cursor, line, notifier, error))
                return PGN_BAD;
            has_tags = true;
            position = line->start;
            continue;
        }
        const Text word = word_at(*cursor);
        const Text move = is_result(word) ? text_of("") : move_in(word);
        if (move.length && !add_move(line, &position, move, error))
            return PGN_BAD;
        *cursor += word.length;
        has_words = true;
        if (is_result(word))
            return PGN_GAME;
    }
    return PGN_BAD;
}

void pgn_write_tag(FILE *file, const char *name, const char *value) {
    fprintf(file, "[%s \"", name);
    for (; *value; value++)
        fprintf(file, *value == '"' || *value == '\\' ? "\\%c" : "%c",
                (unsigned char)*value < ' ' ? ' ' : *value);
    fputs("\"]\n", file);
}

static bool has_chess960_castling(const Position *position) {
    const Bitboard corners = 0x8100000000000081ULL;
    bool found = position->castling_rooks & ~corners;
    for (Color color = WHITE; color <= BLACK; color++)
        found |=
            position->castling_rooks & home_rank(color) && file_of(position_king(position, color)) != FILE_E;
    return found;
}

void pgn_write_line(FILE *file, const Line *line, const char *result) {
    const FenText fen = fen_write(&line->start);
    if (has_chess960_castling(&line->start))
        pgn_write_tag(file, "Variant", "Chess960");
    if (strcmp(fen.text, START_FEN) != 0) {
        pgn_write_tag(file, "SetUp", "1");
        pgn_write_tag(file, "FEN", fen.text);
    }
    Position position = line->start;
    for (int i = 0, column = 80; i <= line->count; i++) {
        char word[32] = "";
        if (i < line->count && (position.side == WHITE || !i))
            text_append(word, sizeof word, position.side == WHITE ? "%d. " : "%d... ", position.ply / 2 + 1);
        text_append(word, sizeof word, "%s",
                    i < line->count ? move_to_san(&position, line->moves[i]).text : result);
        const bool wraps = column + (int)strlen(word) >= 80;
        column = (wraps ? 0 : column) + fprintf(file, wraps ? "\n%s" : " %s", word);
        const Position before = position;
        if (i < line->count)
            position_play(&before, line->moves[i], &position);
    }
    fputs("\n\n", file);
}
