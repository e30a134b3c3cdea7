// The squares that each piece attacks. The tables are filled before main() runs.
#pragma once

#include "chess/types.h"

typedef struct AttackTables {
    Bitboard pawn[2][SQUARES], knight[SQUARES], king[SQUARES];
    Bitboard file[SQUARES], diagonal[SQUARES], antidiagonal[SQUARES]; // Without the square itself.
    Bitboard between[SQUARES][SQUARES]; // Without the ends; empty unless they share a line.
    // The whole line through both, from edge to edge; empty if there is none.
    Bitboard line[SQUARES][SQUARES];
    uint8_t along_rank[8][64]; // By file, and the occupancy of files b to g.
} AttackTables;

extern AttackTables attacks;

// A slider's attacks along one file or diagonal ("hyperbola quintessence"). Subtracting the slider's bit
// flips the bits up to the first blocker, and a mirrored copy gives the other direction. It needs no large
// table, which would compete with the net for the cache.
static inline Bitboard attacks_along(Bitboard line, int square, Bitboard occupied) {
    const Bitboard blockers = occupied & line;
    const Bitboard upwards = blockers - square_bit(square);
    const Bitboard downwards = flip_ranks(flip_ranks(blockers) - square_bit(square ^ 56));
    return (upwards ^ downwards) & line;
}

static inline Bitboard bishop_attacks(int square, Bitboard occupied) {
    return attacks_along(attacks.diagonal[square], square, occupied) |
           attacks_along(attacks.antidiagonal[square], square, occupied);
}

static inline Bitboard rook_attacks(int square, Bitboard occupied) {
    const int shift = square & 56;
    return attacks_along(attacks.file[square], square, occupied) |
           (Bitboard)attacks.along_rank[file_of(square)][occupied >> (shift + 1) & 63] << shift;
}
