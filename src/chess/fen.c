#include "chess/fen.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { MAX_COUNTER = 1000000 };

static const char PIECE_LETTERS[] = "PNBRQKpnbrqk";
static const char *const COLOR_NAMES[] = {"White", "Black"};

static bool parse_rank(Text text, int rank, Position *position, int *squares, Error *error) {
    int file = 0;
    for (int i = 0; i < text.length; i++) {
        const char letter = text.start[i];
        const char *piece = strchr(PIECE_LETTERS, letter);
        if (letter >= '1' && letter <= '8') {
            file += letter - '0';
        } else if (piece) {
            const int index = (int)(piece - PIECE_LETTERS);
            position->by_type[index % PIECE_TYPES] |= square_bit(square_at(file, rank));
            position->by_color[index / PIECE_TYPES] |= square_bit(square_at(file++, rank));
        } else {
            return FAIL(error, "'%.*s' is not a rank of a FEN", TEXT_ARGS(text));
        }
    }
    *squares += file;
    return file <= 8 || FAIL(error, "rank %d of the FEN has %d squares, not 8", rank + 1, file);
}

// As in lc0, a rank may stop early, and so may the board. *squares counts those that the text gives.
static bool parse_board(Text text, Position *position, int *squares, Error *error) {
    if (!text.length)
        return FAIL(error, "the FEN is missing");
    for (int rank = 7; rank >= 0; rank--)
        if (!parse_rank(text_next_part(&text, '/'), rank, position, squares, error))
            return false;
    return !text.length || FAIL(error, "the FEN has more than 8 ranks");
}

static bool check_legal(const Position *position, Error *error) {
    for (int color = WHITE; color <= BLACK; color++) {
        const int kings = count_squares(position_pieces(position, color, KING));
        if (kings != 1)
            return FAIL(error, "%s has %d kings", COLOR_NAMES[color], kings);
    }
    if (position->by_type[PAWN] & (home_rank(WHITE) | home_rank(BLACK)))
        return FAIL(error, "a pawn stands on the first or last rank");
    if (position_checkers(position, opponent_of(position->side)))
        return FAIL(error, "%s is to move and can take the king", COLOR_NAMES[position->side]);
    return true;
}

// K and Q name the outermost rook on that side of the king; a file letter names the rook on that file.
static bool grant_castling(Position *position, char letter) {
    const Color color = isupper((unsigned char)letter) ? WHITE : BLACK;
    const int name = tolower((unsigned char)letter);
    const Bitboard king = position_pieces(position, color, KING) & home_rank(color);
    const Bitboard a_side = home_rank(color) & (king - 1);
    const Bitboard h_side = home_rank(color) & ~a_side;
    Bitboard named = h_side;
    if (name == 'q')
        named = a_side;
    else if (name != 'k')
        named = FILE_A_SQUARES << (name - 'a');
    const Bitboard rooks = position_pieces(position, color, ROOK) & home_rank(color) & named;
    if (!king || !rooks)
        return false;
    const Bitboard rook = square_bit(name == 'k' ? last_square(rooks) : first_square(rooks));
    if (position->castling_rooks & (rook & a_side ? a_side : h_side) & ~rook)
        return false;
    position->castling_rooks |= rook;
    return true;
}

static bool parse_castling(Text text, Position *position, Notifier notifier, Error *error) {
    for (int i = 0; i < text.length; i++) {
        const char letter = text.start[i];
        if (!strchr("KQkqABCDEFGHabcdefgh-", letter))
            return FAIL(error, "'%.*s' is not a FEN's castling field", TEXT_ARGS(text));
        if (letter != '-' && !grant_castling(position, letter))
            notify(notifier, "castling right %c dropped: its king or rook is not in place", letter);
    }
    return true;
}

static bool parse_en_passant(Text text, Position *position, Notifier notifier, Error *error) {
    if (!text.length || text_is(text, "-"))
        return true;
    const int file = tolower((unsigned char)text.start[0]) - 'a';
    const int rank = text.length == 2 ? text.start[1] - '1' : -1;
    if (file < 0 || file > 7 || rank < 0 || rank > 7)
        return FAIL(error, "'%.*s' is not a FEN's en passant square", TEXT_ARGS(text));
    const int square = square_at(file, rank);
    const int step = pawn_step(position->side);
    if (rank_of(relative_square(position->side, square)) == 5 &&
        (position_pieces(position, opponent_of(position->side), PAWN) & square_bit(square - step)) &&
        !(position_occupied(position) & (square_bit(square) | square_bit(square + step))))
        position->en_passant = square;
    else
        notify(notifier, "en passant square %.*s dropped: no pawn has just passed it", TEXT_ARGS(text));
    return true;
}

static bool parse_counter(Text text, int *counter, Error *error) {
    int64_t value = 0;
    if (!text_to_integer(text, &value) || value < 0 || value > MAX_COUNTER)
        return FAIL(error, "the move counter '%.*s' is not a number from 0 to %d", TEXT_ARGS(text),
                    MAX_COUNTER);
    *counter = (int)value;
    return true;
}

static bool parse_move_number(Text text, Position *position, Error *error) {
    int number = 0;
    if (!parse_counter(text, &number, error))
        return false;
    position->ply = 2 * MAX(number - 1, 0) + (position->side == BLACK);
    return true;
}

// The FEN's next field. Where the FEN has ended, at "moves" or a semicolon, it is empty and the cursor stays.
static Text next_field(const char **cursor) {
    const char *after = *cursor;
    Text word = text_next_word(&after);
    const Text field = text_next_part(&word, ';');
    if (text_is(field, "moves"))
        return text_of("");
    *cursor = field.start + field.length;
    return field;
}

// The next of the FEN's two counters, or an empty text if it is missing. A word in its place is the first
// operation of an EPD line, and the cursor stays before that.
static Text next_counter(const char **cursor) {
    const char *after = *cursor;
    const Text field = next_field(&after);
    if (!field.length || isalpha((unsigned char)field.start[0]))
        return text_of("");
    *cursor = after;
    return text_is(field, "-") ? text_of("") : field;
}

bool fen_parse(const char **cursor, Position *position, Notifier notifier, Error *error) {
    *position = (Position){.en_passant = NO_SQUARE};
    int squares = 0;
    if (!parse_board(next_field(cursor), position, &squares, error))
        return false;
    const Text side = next_field(cursor);
    if (text_is_any_case(side, "b"))
        position->side = BLACK;
    else if (side.length && !text_is_any_case(side, "w"))
        return FAIL(error, "the side to move is '%.*s', not w or b", TEXT_ARGS(side));
    if (!check_legal(position, error) || !parse_castling(next_field(cursor), position, notifier, error) ||
        !parse_en_passant(next_field(cursor), position, notifier, error))
        return false;
    if (squares < SQUARES)
        notify(notifier, "WARNING: the FEN gives %d of the 64 squares; the rest are taken as empty", squares);
    position->key = position_compute_key(position);
    const Text clock = next_counter(cursor);
    const Text number = next_counter(cursor);
    return parse_counter(clock.length ? clock : text_of("0"), &position->clock, error) &&
           parse_move_number(number.length ? number : text_of("1"), position, error);
}

// Up to the next semicolon that is not inside quotes.
static Text next_operation(const char **cursor) {
    const char *start = *cursor;
    for (bool quoted = false; **cursor && (quoted || **cursor != ';'); ++*cursor)
        quoted ^= **cursor == '"';
    const Text operation = text_trim(text_between(start, *cursor));
    *cursor += **cursor == ';';
    return operation;
}

bool epd_apply_operations(const char *operations, Position *position, Error *error) {
    while (*operations) {
        Text operation = next_operation(&operations);
        if (text_strip_prefix(&operation, "hmvc ") &&
            !parse_counter(text_trim(operation), &position->clock, error))
            return false;
        if (text_strip_prefix(&operation, "fmvn ") &&
            !parse_move_number(text_trim(operation), position, error))
            return false;
    }
    return true;
}

bool position_is_standard_start(const Position *position) {
    static const Position start = {
        .by_type = {0x00ff00000000ff00, 0x4200000000000042, 0x2400000000000024, 0x8100000000000081,
                    0x0800000000000008, 0x1000000000000010},
        .by_color = {0xffff, 0xffff000000000000},
    };
    return position->side == WHITE && position->castling_rooks == start.by_type[ROOK] &&
           position->by_color[WHITE] == start.by_color[WHITE] &&
           memcmp(position->by_type, start.by_type, sizeof start.by_type) == 0;
}

static void write_castling(const Position *position, FenText *fen) {
    for (Color color = WHITE; color <= BLACK; color++) {
        const Bitboard rooks = position_pieces(position, color, ROOK) & home_rank(color);
        for (Bitboard rights = position->castling_rooks & rooks; rights;
             rights ^= square_bit(last_square(rights))) {
            const int rook = last_square(rights);
            const bool is_short = rook > position_king(position, color);
            const int outermost = is_short ? last_square(rooks) : first_square(rooks);
            int letter = 'a' + file_of(rook);
            if (rook == outermost)
                letter = is_short ? 'k' : 'q';
            text_append(fen->text, sizeof fen->text, "%c", color == WHITE ? toupper(letter) : letter);
        }
    }
}

FenText fen_write(const Position *position) {
    FenText fen = {""};
    char *out = fen.text;
    for (int i = 0; i < SQUARES; i++) {
        const Bitboard bit = square_bit(i ^ 56);
        if (i && i % 8 == 0)
            *out++ = '/';
        if (position_occupied(position) & bit)
            *out++ =
                (position->by_color[WHITE] & bit ? "PNBRQK" : "pnbrqk")[position_type_at(position, i ^ 56)];
        else if (i % 8 && isdigit((unsigned char)out[-1]))
            out[-1]++;
        else
            *out++ = '1';
    }
    text_append(fen.text, sizeof fen.text, " %c %s", position->side == WHITE ? 'w' : 'b',
                position->castling_rooks ? "" : "-");
    write_castling(position, &fen);
    if (position->en_passant == NO_SQUARE)
        text_append(fen.text, sizeof fen.text, " -");
    else
        text_append(fen.text, sizeof fen.text, " %c%d", 'a' + file_of(position->en_passant),
                    1 + rank_of(position->en_passant));
    text_append(fen.text, sizeof fen.text, " %d %d", position->clock, position->ply / 2 + 1);
    return fen;
}
