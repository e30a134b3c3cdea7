#include "chess/pgn.h"

#include <ctype.h>
#include <string.h>

#include "base/random.h"
#include "chess/game.h"
#include "chess/movegen.h"
#include "chess/pgn_words.h"
#include "chess/san.h"

enum { MAX_TAGS = 64, MAX_TAG_VALUE = 4096 };

// One game, as far as it has been read.
typedef struct Reader {
    Line *line;
    bool keeps_moves; // Otherwise the line gets only what the FEN tag gives.
    int plies;
    Position position;
    Notifier notifier;
    uint64_t tags[MAX_TAGS]; // Hashes of their names.
    int tag_count;
    bool has_moves, has_numbers, ignores_case;
    int number_offset; // What the game's move numbers add to the position's. They may start anywhere.
    // Words whose meaning depends on what follows them. Each is empty if there is none.
    Text doubtful_mark;     // A WORD_DOUBTFUL_MARK since the last move.
    Text pawn_or_bishop;    // A move like bxc3.
    Text possible_new_game; // A move at the start of a line, which could also be the first of a game.
} Reader;

static bool is_legal(const Position *position, Text move) {
    Error ignored;
    return move_from_san(position, move, &ignored) != NO_MOVE;
}

static uint64_t hash_of(Text name) {
    uint64_t hash = 0;
    for (int i = 0; i < name.length; i++)
        hash = hash_mix(hash + (uint64_t)tolower((unsigned char)name.start[i]));
    return hash;
}

// Whether a tag starts the next game when this one has no moves yet, for a game may consist of tags alone.
// Some programs repeat a tag within one game, but not its FEN or Event.
static bool tag_starts_next_game(const Reader *reader, const PgnWord *tag) {
    const uint64_t hash = hash_of(tag->name);
    bool is_repeated = false;
    for (int i = 0; i < reader->tag_count; i++)
        is_repeated |= reader->tags[i] == hash;
    const bool is_event = text_is_any_case(tag->name, "Event");
    const bool follows_blank_line = reader->tag_count && tag->line_breaks > 1;
    if (is_repeated)
        return is_event || follows_blank_line || text_is_any_case(tag->name, "FEN");
    return is_event && follows_blank_line;
}

static int number_due(const Reader *reader) {
    return reader->position.ply / 2 + 1 + reader->number_offset;
}

// A game may lack its result, and then move number 1 starts the next game. But some write Black's first move
// as `1. e5`, which does not.
static bool number_starts_next_game(const Reader *reader, const PgnWord *number) {
    if (!reader->has_moves || number->number != 1 || number->is_blacks)
        return false;
    if (reader->has_numbers && reader->position.side == WHITE && number_due(reader) == 1) // After a move 0.
        return false;
    const char *cursor = pgn_word_end(number);
    PgnWord next;
    Error later;
    const bool is_reply = reader->position.side == BLACK && reader->plies == 1 &&
                          pgn_find_word(&cursor, &next, &later) && is_legal(&reader->position, next.text);
    return !is_reply;
}

// With neither tags nor numbers, each line may be a game.
static bool may_start_next_game(const Reader *reader, const PgnWord *move) {
    if (!reader->plies || !move->line_breaks || reader->tag_count || reader->has_numbers)
        return false;
    return is_legal(&reader->line->start, move->text);
}

static bool starts_next_game(const Reader *reader, const PgnWord *word) {
    if (word->kind == WORD_TAG)
        return reader->has_moves || tag_starts_next_game(reader, word);
    if (word->kind == WORD_NUMBER)
        return number_starts_next_game(reader, word);
    return word->kind == WORD_MOVE && may_start_next_game(reader, word) &&
           !is_legal(&reader->position, word->text);
}

static bool take_tag(Reader *reader, const PgnWord *tag, Error *error) {
    if (reader->tag_count < MAX_TAGS)
        reader->tags[reader->tag_count++] = hash_of(tag->name);
    // An empty tag and a question mark are PGN's ways to say that there is no value.
    if (!text_is_any_case(tag->name, "FEN") || !tag->value.length || text_is(tag->value, "?"))
        return true;
    char text[4096];
    if (!text_copy(tag->value, text, sizeof text))
        return FAIL(error, "the FEN is too long");
    if (!line_parse(text, reader->line, reader->notifier, error))
        return false;
    reader->position = line_end(reader->line);
    reader->plies = reader->line->count;
    return true;
}

// A number that is out of step shows that moves are missing, or belong to another line.
static bool take_number(Reader *reader, const PgnWord *word, Error *error) {
    const int expected = number_due(reader);
    if (reader->has_moves && reader->has_numbers && word->number != expected) {
        if (word->number < expected || reader->position.side == BLACK || word->is_blacks)
            return FAIL(error, "'%.*s' stands where %s's move %d is due", TEXT_ARGS(word->text),
                        reader->position.side == WHITE ? "White" : "Black", expected);
        notify(reader->notifier, "WARNING: move %d is numbered %d", expected, word->number);
    }
    reader->number_offset += word->number - expected;
    reader->has_numbers = true;
    return true;
}

static bool piece_can_reach(const Position *position, int square) {
    MoveList moves;
    generate_moves(position, &moves);
    for (int i = 0; i < moves.count; i++)
        if (move_to(moves.moves[i]) == square &&
            position_type_at(position, move_from(moves.moves[i])) != PAWN)
            return true;
    return false;
}

static bool take_move(Reader *reader, const PgnWord *word, Error *error) {
    const Position before = reader->position;
    const Text text = word->text;
    const Move move = move_from_san(&before, text, error);
    if (move == NO_MOVE)
        return false;
    if (reader->doubtful_mark.length && !word->line_breaks &&
        position_type_at(&before, move_from(move)) == PAWN && piece_can_reach(&before, move_to(move)))
        return FAIL(error,
                    "'%.*s %.*s' could be a piece's move or a pawn's; write it as one word, with K, Q, R, B "
                    "or N for a piece",
                    TEXT_ARGS(reader->doubtful_mark), TEXT_ARGS(text));
    reader->ignores_case |= san_ignores_case(text, position_type_at(&before, move_from(move)));
    if (!reader->pawn_or_bishop.length && san_depends_on_case(&before, text))
        reader->pawn_or_bishop = text;
    if (!reader->possible_new_game.length && may_start_next_game(reader, word))
        reader->possible_new_game = text;
    position_play(&before, move, &reader->position);
    reader->plies++;
    if (reader->keeps_moves)
        return line_add(reader->line, move, error);
    return reader->plies <= MAX_GAME_PLIES || FAIL(error, "the game is longer than %d plies", MAX_GAME_PLIES);
}

static bool take_word(Reader *reader, const PgnWord *word, Error *error) {
    if (word->kind == WORD_TAG)
        return take_tag(reader, word, error);
    if (word->kind == WORD_DOUBTFUL_MARK)
        reader->doubtful_mark = word->text;
    if (word->kind != WORD_NUMBER && word->kind != WORD_MOVE)
        return true;
    bool ok = false;
    if (word->kind == WORD_NUMBER)
        ok = take_number(reader, word, error);
    else
        ok = take_move(reader, word, error);
    reader->doubtful_mark.length = 0;
    reader->has_moves |= word->kind == WORD_MOVE;
    return ok;
}

static PgnStatus conclude(const Reader *reader, bool has_result, const char **cursor, Error *error) {
    if (reader->ignores_case && reader->pawn_or_bishop.length) {
        *cursor = reader->pawn_or_bishop.start;
        error_set(error, "'%.*s' could be a pawn's move or a bishop's; write only the pieces in capitals",
                  TEXT_ARGS(reader->pawn_or_bishop));
        return PGN_BAD;
    }
    if (reader->possible_new_game.length && !has_result && !reader->has_numbers) {
        *cursor = reader->possible_new_game.start;
        error_set(error,
                  "'%.*s' could start a game or continue one; number the moves, or end each game with *",
                  TEXT_ARGS(reader->possible_new_game));
        return PGN_BAD;
    }
    return PGN_GAME;
}

static PgnStatus read_game(const char **cursor, Line *line, bool keeps_moves, Notifier notifier,
                           Error *error) {
    line_parse(START_FEN, line, notifier, error);
    Reader reader = {.line = line, .keeps_moves = keeps_moves, .position = line->start, .notifier = notifier};
    for (PgnWord word; pgn_find_word(cursor, &word, error); *cursor = pgn_word_end(&word)) {
        const bool has_begun = reader.tag_count || reader.has_moves;
        if (word.kind == WORD_END || starts_next_game(&reader, &word))
            return has_begun ? conclude(&reader, false, cursor, error) : PGN_END;
        // A result by itself repeats that of the game before. Only * is an empty game.
        if (word.kind == WORD_RESULT && (has_begun || text_is(word.text, "*"))) {
            *cursor = pgn_word_end(&word);
            *cursor += strspn(*cursor, " \t*"); // As in `1-0 *`.
            return conclude(&reader, true, cursor, error);
        }
        if (!take_word(&reader, &word, error))
            break;
    }
    return PGN_BAD;
}

PgnStatus pgn_read(const char **cursor, Line *line, Notifier notifier, Error *error) {
    return read_game(cursor, line, true, notifier, error);
}

PgnStatus pgn_skim(const char **cursor, Position *start, Notifier notifier, Error *error) {
    Line line;
    const PgnStatus status = read_game(cursor, &line, false, notifier, error);
    if (status == PGN_GAME)
        *start = line_end(&line);
    return status;
}

void pgn_write_tag(PgnText *pgn, const char *name, const char *value) {
    char escaped[2 * MAX_TAG_VALUE + 1];
    char *out = escaped;
    for (int i = 0; i < MAX_TAG_VALUE && value[i]; i++) {
        if (value[i] == '"' || value[i] == '\\')
            *out++ = '\\';
        *out++ = (char)((unsigned char)value[i] < ' ' ? ' ' : value[i]);
    }
    *out = '\0';
    text_append(pgn->text, sizeof pgn->text, "[%s \"%s\"]\n", name, escaped);
}

static bool has_chess960_castling(const Position *position) {
    const Bitboard corners = 0x8100000000000081ULL;
    bool found = position->castling_rooks & ~corners;
    for (Color color = WHITE; color <= BLACK; color++)
        found |=
            position->castling_rooks & home_rank(color) && file_of(position_king(position, color)) != FILE_E;
    return found;
}

void pgn_write_line(PgnText *pgn, const Line *line, const char *result) {
    const FenText fen = fen_write(&line->start);
    if (has_chess960_castling(&line->start))
        pgn_write_tag(pgn, "Variant", "Chess960");
    if (strcmp(fen.text, START_FEN) != 0) {
        pgn_write_tag(pgn, "SetUp", "1");
        pgn_write_tag(pgn, "FEN", fen.text);
    }
    Position position = line->start;
    for (int i = 0, column = 80; i <= line->count; i++) {
        char word[32] = "";
        if (i < line->count && (position.side == WHITE || !i))
            text_append(word, sizeof word, position.side == WHITE ? "%d. " : "%d... ", position.ply / 2 + 1);
        text_append(word, sizeof word, "%s",
                    i < line->count ? move_to_san(&position, line->moves[i]).text : result);
        const bool wraps = column + (int)strlen(word) >= 80;
        text_append(pgn->text, sizeof pgn->text, "%c%s", wraps ? '\n' : ' ', word);
        column = (wraps ? 0 : column) + 1 + (int)strlen(word);
        const Position before = position;
        if (i < line->count)
            position_play(&before, line->moves[i], &position);
    }
    text_append(pgn->text, sizeof pgn->text, "\n\n");
}
