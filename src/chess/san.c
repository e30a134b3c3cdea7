#include "chess/san.h"

#include <ctype.h>
#include <string.h>

#include "chess/movegen.h"

static const char LETTERS[] = "PNBRQK";

static char *write_origin(const Position *position, Move move, char *out) {
    const int from = move_from(move);
    MoveList moves;
    generate_moves(position, &moves);
    Bitboard rivals = 0;
    for (int i = 0; i < moves.count; i++)
        if (move_to(moves.moves[i]) == move_to(move))
            rivals |= square_bit(move_from(moves.moves[i]));
    rivals &= position->by_type[position_type_at(position, from)] & ~square_bit(from);
    const bool shares_file = rivals & FILE_A_SQUARES << file_of(from);
    if (rivals && (!shares_file || rivals & rank_squares(rank_of(from))))
        *out++ = (char)('a' + file_of(from));
    if (shares_file)
        *out++ = (char)('1' + rank_of(from));
    return out;
}

SanText move_to_san(const Position *position, Move move) {
    SanText san = {""};
    char *out = san.text;
    const int to = move_to(move);
    const PieceType type = position_type_at(position, move_from(move));
    const bool captures = position_occupied(position) & square_bit(to) || move_kind(move) == MOVE_EN_PASSANT;
    if (move_kind(move) == MOVE_CASTLE) {
        text_append(out, sizeof san.text, to > move_from(move) ? "O-O" : "O-O-O");
        out += strlen(out);
    } else {
        if (type != PAWN) {
            *out++ = LETTERS[type];
            out = write_origin(position, move, out);
        } else if (captures) {
            *out++ = (char)('a' + file_of(move_from(move)));
        }
        if (captures)
            *out++ = 'x';
        *out++ = (char)('a' + file_of(to));
        *out++ = (char)('1' + rank_of(to));
    }
    if (move_is_promotion(move)) {
        *out++ = '=';
        *out++ = LETTERS[move_kind(move)];
    }
    Position after;
    MoveList replies;
    position_play(position, move, &after);
    generate_moves(&after, &replies);
    if (position_checkers(&after, after.side))
        *out = replies.count ? '+' : '#';
    return san;
}

int san_dash_length(const char *text) {
    static const char *const DASHES[] = {"-", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2212"};
    for (int i = 0; i < COUNT_OF(DASHES); i++)
        if (strncmp(text, DASHES[i], strlen(DASHES[i])) == 0)
            return (int)strlen(DASHES[i]);
    return 0;
}

// A move's letters and digits alone.
typedef struct Spelling {
    char bare[16];
    int length;
    bool captures;
    bool is_in_capitals;   // The move was written as NF3. `bare` is then in lower case.
    bool has_unknown_sign; // A sign that we cannot read stands before a letter or a digit.
} Spelling;

// Removes a figurine from the start of the text, and gives its letter; or 0.
static char strip_figurine(Text *text) {
    static const char *const FIGURINES[] = {"♙", "♘", "♗", "♖", "♕", "♔", "♟", "♞", "♝", "♜", "♛", "♚"};
    for (int i = 0; i < COUNT_OF(FIGURINES); i++)
        if (text_strip_prefix(text, FIGURINES[i]))
            return LETTERS[i % PIECE_TYPES];
    return 0;
}

// Removes a sign that may stand within a move and says no more than that it captures.
static bool strip_joiner(Text *text, Spelling *spelling) {
    static const char *const CAPTURES[] = {"x", "X", ":", "×", "\u0445"}; // The last is the Cyrillic x.
    for (int i = 0; i < COUNT_OF(CAPTURES); i++) {
        if (text_strip_prefix(text, CAPTURES[i])) {
            spelling->captures = true;
            return true;
        }
    }
    const int dash = MIN(san_dash_length(text->start), text->length);
    *text = (Text){text->start + dash, text->length - dash};
    // The selectors that make a figurine show as text, or as an emoji.
    return dash || text_strip_prefix(text, "\ufe0e") || text_strip_prefix(text, "\ufe0f");
}

// Reduces a move to its letters and digits. A sign beyond ASCII that we do not know is noted rather than
// dropped: it may be a piece in another alphabet or font, and without it the move would pass for a pawn's.
static Spelling spell(Text text) {
    Spelling spelling = {0};
    bool has_seen_unknown_sign = false;
    while (text.length && spelling.length < (int)sizeof spelling.bare - 1) {
        if (spelling.length && strip_joiner(&text, &spelling))
            continue;
        char letter = strip_figurine(&text);
        if (!letter) {
            letter = *text.start++;
            text.length--;
        }
        if (isalnum((unsigned char)letter)) {
            spelling.bare[spelling.length++] = (char)(letter == '0' || letter == 'o' ? 'O' : letter);
            spelling.has_unknown_sign |= has_seen_unknown_sign;
        } else {
            has_seen_unknown_sign |= (unsigned char)letter > '~';
        }
    }
    for (int i = 1; i < spelling.length; i++)
        spelling.is_in_capitals |= isdigit((unsigned char)spelling.bare[i]) && spelling.bare[i - 1] >= 'A' &&
                                   spelling.bare[i - 1] <= 'H' && !strpbrk(spelling.bare, "abcdefgh");
    for (int i = 0; i < spelling.length && spelling.is_in_capitals; i++)
        spelling.bare[i] = (char)tolower((unsigned char)spelling.bare[i]);
    if (spelling.length > 2 && strcmp(spelling.bare + spelling.length - 2, "ep") == 0)
        spelling.bare[spelling.length -= 2] = '\0';
    return spelling;
}

// What the text says of the move; -1 where it is silent.
typedef struct Pattern {
    int castling_side; // 1 towards the h-file, 0 towards the a-file.
    int type, from_file, from_rank, to, promotion;
    bool is_pawn_capture;
} Pattern;

// The ways to read a move, in the order in which they are tried.
typedef enum {
    AS_WRITTEN,
    AS_PIECE_IN_LOWER_CASE,
    AS_CASTLING_BY_SQUARES, // In Chess960 the same squares may be those of a plain move, which comes first.
    READINGS
} Reading;

static bool read_pattern(const Spelling *spelling, Reading reading, Pattern *pattern) {
    const char *bare = spelling->bare;
    int length = spelling->length;
    *pattern = (Pattern){-1, -1, -1, -1, -1, -1, false};
    if (strcmp(bare, "OO") == 0 || strcmp(bare, "OOO") == 0) {
        pattern->castling_side = length == 2;
        return true;
    }
    if (length < 2)
        return false;
    const char *promotion = strchr(LETTERS, toupper((unsigned char)bare[length - 1]));
    pattern->promotion = promotion ? (int)(promotion - LETTERS) : -1;
    length -= promotion != NULL;
    const char *letter =
        strchr(LETTERS, reading == AS_PIECE_IN_LOWER_CASE ? toupper((unsigned char)bare[0]) : bare[0]);
    int at = letter != NULL;
    if (length - at < 2 || !strchr("abcdefgh", bare[length - 2]) || !strchr("12345678", bare[length - 1]))
        return false;
    pattern->to = square_at(bare[length - 2] - 'a', bare[length - 1] - '1');
    if (at < length - 2 && bare[at] >= 'a' && bare[at] <= 'h')
        pattern->from_file = bare[at++] - 'a';
    if (at < length - 2 && bare[at] >= '1' && bare[at] <= '8')
        pattern->from_rank = bare[at++] - '1';
    const bool has_origin = pattern->from_file >= 0 && pattern->from_rank >= 0;
    if (letter)
        pattern->type = (int)(letter - LETTERS);
    else if (!has_origin)
        pattern->type = PAWN;
    if (pattern->type == PAWN && !has_origin) {
        // So bb5 is never a pawn's step.
        pattern->is_pawn_capture = spelling->captures || pattern->from_file == FILE_B;
        if (pattern->from_file < 0 && !pattern->is_pawn_capture)
            pattern->from_file = file_of(pattern->to);
    }
    return at == length - 2 && (has_origin || reading != AS_CASTLING_BY_SQUARES);
}

static bool fits(const Pattern *p, Reading reading, const Position *position, Move move) {
    const int from = move_from(move);
    const int to = move_to(move);
    const bool castles = move_kind(move) == MOVE_CASTLE;
    if (p->castling_side >= 0)
        return castles && p->castling_side == (to > from);
    if (castles != (reading == AS_CASTLING_BY_SQUARES))
        return false;
    return (to == p->to || (castles && castled_king_square(move) == p->to)) &&
           (p->type < 0 || p->type == (int)position_type_at(position, from)) &&
           (p->from_file < 0 || p->from_file == file_of(from)) &&
           (p->from_rank < 0 || p->from_rank == rank_of(from)) &&
           (!p->is_pawn_capture || file_of(from) != file_of(to)) &&
           (p->promotion < 0 || (move_is_promotion(move) && p->promotion == (int)move_kind(move)));
}

// The number of legal moves that fit. *found is the last of them.
static int count_fits(const Position *position, const Spelling *spelling, Reading reading, Move *found) {
    Pattern pattern;
    if (!read_pattern(spelling, reading, &pattern))
        return 0;
    MoveList moves;
    generate_moves(position, &moves);
    int count = 0;
    for (int i = 0; i < moves.count; i++) {
        if (fits(&pattern, reading, position, moves.moves[i])) {
            *found = moves.moves[i];
            count++;
        }
    }
    return count;
}

Move move_from_san(const Position *position, Text text, Error *error) {
    const Spelling spelling = spell(text);
    if (spelling.has_unknown_sign) {
        error_set(error,
                  "'%.*s' has a sign that is not of English notation; write the pieces as K, Q, R, B and N",
                  TEXT_ARGS(text));
        return NO_MOVE;
    }
    Move found = NO_MOVE;
    int count = 0;
    for (Reading reading = AS_WRITTEN; reading < READINGS && !count; reading++)
        count = count_fits(position, &spelling, reading, &found);
    if (count != 1)
        error_set(error, "'%.*s' %s", TEXT_ARGS(text),
                  count ? "could be several moves" : "is not a legal move");
    return count == 1 ? found : NO_MOVE;
}

bool san_ignores_case(Text text, PieceType mover) {
    const Spelling spelling = spell(text);
    const bool is_bishops_square = mover == BISHOP && isdigit((unsigned char)spelling.bare[1]); // As in b2c3.
    return spelling.is_in_capitals || (spelling.bare[0] == tolower(LETTERS[mover]) && !is_bishops_square);
}

bool san_depends_on_case(const Position *position, Text text) {
    const Spelling spelling = spell(text);
    Move ignored = NO_MOVE;
    return spelling.bare[0] == 'b' && count_fits(position, &spelling, AS_WRITTEN, &ignored) &&
           count_fits(position, &spelling, AS_PIECE_IN_LOWER_CASE, &ignored) &&
           !isdigit((unsigned char)spelling.bare[1]);
}
