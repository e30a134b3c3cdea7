// Squares, bitboards and moves. A square is 8 * rank + file: a1 is 0, h1 is 7 and h8 is 63.
#pragma once

#include "base/common.h"

typedef enum { WHITE, BLACK } Color;
typedef enum { PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, PIECE_TYPES } PieceType;

enum { FILE_A, FILE_B, FILE_C, FILE_D, FILE_E, FILE_F, FILE_G, FILE_H };
enum { SQUARES = 64, NO_SQUARE = 64 };

// Enough for any number of men, since men that stand in each other's way have fewer moves. A linear program
// over all placements, with each square entered at most once from each direction, gives a bound of 341.
enum { MAX_MOVES = 416 };

static inline Color opponent_of(Color color) {
    return color == WHITE ? BLACK : WHITE;
}

static inline int square_at(int file, int rank) {
    return 8 * rank + file;
}

static inline int file_of(int square) {
    return square & 7;
}

static inline int rank_of(int square) {
    return square >> 3;
}

// The square as `color` sees it, with its own men at the bottom.
static inline int relative_square(Color color, int square) {
    return color == WHITE ? square : square ^ 56;
}

// What a pawn's step adds to its square.
static inline int pawn_step(Color color) {
    return color == WHITE ? 8 : -8;
}

typedef uint64_t Bitboard;

#define ALL_SQUARES 0xffffffffffffffffULL
#define FILE_A_SQUARES 0x0101010101010101ULL
#define DARK_SQUARES 0xaa55aa55aa55aa55ULL

static inline Bitboard square_bit(int square) {
    return 1ULL << (square & 63);
}

static inline Bitboard rank_squares(int rank) {
    return 0xffULL << (8 * rank);
}

static inline Bitboard home_rank(Color color) {
    return rank_squares(color == WHITE ? 0 : 7);
}

static inline Bitboard flip_ranks(Bitboard set) {
    return __builtin_bswap64(set);
}

static inline int count_squares(Bitboard set) {
    return __builtin_popcountll(set);
}

static inline bool has_several(Bitboard set) {
    return (set & (set - 1)) != 0;
}

static inline int first_square(Bitboard set) {
    return __builtin_ctzll(set);
}

static inline int last_square(Bitboard set) {
    return 63 - __builtin_clzll(set);
}

static inline int pop_square(Bitboard *set) {
    const int square = first_square(*set);
    *set &= *set - 1;
    return square;
}

// From-square, to-square and kind. Castling is the king moving onto its own rook.
typedef uint16_t Move;

typedef enum {
    MOVE_PLAIN,
    PROMOTE_KNIGHT = KNIGHT,
    PROMOTE_BISHOP = BISHOP,
    PROMOTE_ROOK = ROOK,
    PROMOTE_QUEEN = QUEEN,
    MOVE_EN_PASSANT,
    MOVE_CASTLE,
} MoveKind;

enum { NO_MOVE = 0 };

static inline Move move_make(int from, int to, MoveKind kind) {
    return (Move)(from | to << 6 | (int)kind << 12);
}

static inline int move_from(Move move) {
    return move & 63;
}

static inline int move_to(Move move) {
    return move >> 6 & 63;
}

static inline MoveKind move_kind(Move move) {
    return (MoveKind)(move >> 12);
}

static inline bool move_is_promotion(Move move) {
    return move_kind(move) >= PROMOTE_KNIGHT && move_kind(move) <= PROMOTE_QUEEN;
}

// Where the king and the rook stand after a castling move, in Chess960 too.
static inline int castled_king_square(Move move) {
    return square_at(move_to(move) > move_from(move) ? FILE_G : FILE_C, rank_of(move_from(move)));
}

static inline int castled_rook_square(Move move) {
    return square_at(move_to(move) > move_from(move) ? FILE_F : FILE_D, rank_of(move_from(move)));
}

typedef struct MoveList {
    int count;
    Move moves[MAX_MOVES];
} MoveList;

// The move's index, or -1.
static inline int move_list_find(const MoveList *list, Move move) {
    for (int i = 0; i < list->count; i++)
        if (list->moves[i] == move)
            return i;
    return -1;
}
