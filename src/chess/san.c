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

// What the text says of the move; -1 where it is silent.
typedef struct Pattern {
    int castling_side; // 1 towards the h-file, 0 towards the a-file.
    int type, from_file, from_rank, to, promotion;
} Pattern;

static bool read_pattern(Text text, Pattern *pattern) {
    char bare[16] = "";
    int length = 0;
    for (int i = 0; i < text.length && length < 15; i++)
        if (isalnum((unsigned char)text.start[i]) && text.start[i] != 'x')
            bare[length++] = (char)(text.start[i] == '0' || text.start[i] == 'o' ? 'O' : text.start[i]);
    if (length > 2 && strcmp(bare + length - 2, "ep") == 0)
        bare[length -= 2] = '\0';
    *pattern = (Pattern){-1, -1, -1, -1, -1, -1};
    if (strcmp(bare, "OO") == 0 || strcmp(bare, "OOO") == 0) {
        pattern->castling_side = length == 2;
        return true;
    }
    const char *promotion = length ? strchr(LETTERS, toupper(bare[length - 1])) : NULL;
    pattern->promotion = promotion ? (int)(promotion - LETTERS) : -1;
    length -= promotion != NULL;
    const char *letter = length ? strchr(LETTERS, bare[0]) : NULL;
    int at = letter != NULL;
    if (length - at < 2 || !strchr("abcdefgh", bare[length - 2]) || !strchr("12345678", bare[length - 1]))
        return false;
    pattern->to = square_at(bare[length - 2] - 'a', bare[length - 1] - '1');
    if (at < length - 2 && bare[at] >= 'a' && bare[at] <= 'h')
        pattern->from_file = bare[at++] - 'a';
    if (at < length - 2 && bare[at] >= '1' && bare[at] <= '8')
        pattern->from_rank = bare[at++] - '1';
    const bool has_origin = pattern->from_file >= 0 && pattern->from_rank >= 0;
    pattern->type = letter ? (int)(letter - LETTERS) : has_origin ? -1 : PAWN;
    if (pattern->type == PAWN && pattern->from_file < 0)
        pattern->from_file = file_of(pattern->to);
    return at == length - 2;
}

static bool fits(const Pattern *p, const Position *position, Move move) {
    const int from = move_from(move);
    if (move_kind(move) == MOVE_CASTLE || p->castling_side >= 0)
        return move_kind(move) == MOVE_CASTLE && p->castling_side == (move_to(move) > from);
    return move_to(move) == p->to && (p->type < 0 || p->type == (int)position_type_at(position, from)) &&
           (p->from_file < 0 || p->from_file == file_of(from)) &&
           (p->from_rank < 0 || p->from_rank == rank_of(from)) &&
           (p->promotion < 0 || (move_is_promotion(move) && p->promotion == (int)move_kind(move)));
}

Move move_from_san(const Position *position, Text text, Error *error) {
    Pattern pattern;
    MoveList moves = {0};
    if (read_pattern(text, &pattern))
        generate_moves(position, &moves);
    Move found = NO_MOVE;
    int count = 0;
    for (int i = 0; i < moves.count; i++) {
        if (fits(&pattern, position, moves.moves[i])) {
            found = moves.moves[i];
            count++;
        }
    }
    if (count != 1)
        error_set(error, "'%.*s' %s", TEXT_ARGS(text),
                  count ? "could be several moves" : "is not a legal move");
    return count == 1 ? found : NO_MOVE;
}
