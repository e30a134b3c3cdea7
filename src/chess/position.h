// One position, and making a move in it. Positions are copied, never unmade.
#pragma once

#include "chess/attacks.h"

typedef struct Position {
    Bitboard by_type[PIECE_TYPES], by_color[2];
    Bitboard castling_rooks; // The rooks that still hold a castling right.
    uint64_t key;            // Equal for positions that the repetition rule counts as the same.
    int clock;               // Plies since the last capture or pawn move.
    int ply;                 // Plies since the start of the game, by the FEN's move number.
    Color side;
    // The square behind a pawn that just moved two, or NO_SQUARE. As the nets expect, it is set whenever
    // an enemy pawn stands beside that pawn or the FEN names it, even if no capture is legal.
    int en_passant;
} Position;

static inline Bitboard position_occupied(const Position *position) {
    return position->by_color[WHITE] | position->by_color[BLACK];
}

static inline Bitboard position_pieces(const Position *position, Color color, PieceType type) {
    return position->by_color[color] & position->by_type[type];
}

static inline int position_king(const Position *position, Color color) {
    return first_square(position_pieces(position, color, KING));
}

// The men of `color` that attack `square` if `occupied` are the squares that block.
static inline Bitboard position_attackers(const Position *position, Color color, int square,
                                          Bitboard occupied) {
    const Bitboard *type = position->by_type;
    return position->by_color[color] &
           ((attacks.pawn[opponent_of(color)][square] & type[PAWN]) |
            (attacks.knight[square] & type[KNIGHT]) | (attacks.king[square] & type[KING]) |
            (bishop_attacks(square, occupied) & (type[BISHOP] | type[QUEEN])) |
            (rook_attacks(square, occupied) & (type[ROOK] | type[QUEEN])));
}

// The men that give check to the king of `color`.
static inline Bitboard position_checkers(const Position *position, Color color) {
    return position_attackers(position, opponent_of(color), position_king(position, color),
                              position_occupied(position));
}

// The square must be occupied.
PieceType position_type_at(const Position *position, int square);

// The pawns that may legally capture en passant.
Bitboard position_en_passant_capturers(const Position *position);

// Bare kings, one minor piece, or only bishops that all stand on one colour.
bool position_lacks_mating_material(const Position *position);

// The key from scratch. Playing a move updates it step by step.
uint64_t position_compute_key(const Position *position);

// The move must be legal.
void position_play(const Position *before, Move move, Position *after);

// Plays a null move. The side to move must not be in check.
void position_pass(const Position *before, Position *after);
