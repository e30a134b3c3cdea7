// A game as the 112 input planes of a net, seen by the side to move.
#pragma once

#include "chess/game.h"
#include "net/net.h"

enum {
    INPUT_PLANES = 112,
    BOARD_PLANES = 12, // The first: our pawns, knights, bishops, rooks, queens and king, then theirs.
    STEP_PLANES = 13,  // For each position of the history, the latest first.
    HISTORY_SLOTS = 8,
    HISTORY_PLANES = HISTORY_SLOTS * STEP_PLANES,
    CASTLING_PLANE = 104, // The first of four. Classically: our a-side and h-side rights, then theirs.
    // Classically, full if Black is to move. The canonical formats put the en passant file here instead, and
    // INPUT_CERES the pawn that has just made a double step.
    SIDE_PLANE = 108,
    CLOCK_PLANE = 109,
};

// A plane is 1 on its set squares, except the clock plane, which is `clock` there.
typedef struct InputPlanes {
    Bitboard squares[INPUT_PLANES];
    float clock;
} InputPlanes;

// Writes the planes as [INPUT_PLANES, SQUARES] numbers.
void planes_to_floats(const InputPlanes *planes, float *floats);

// What stands in for the positions before the first one known.
typedef enum { FILL_NO, FILL_FEN_ONLY, FILL_ALWAYS } HistoryFill;

// How the board is turned for the net: flips that are applied in the order of their bits.
typedef enum { FLIP_FILES = 1, FLIP_RANKS = 2, FLIP_DIAGONAL = 4 } Flip;

typedef struct Orientation {
    Color side;
    unsigned flips; // After the ranks are reversed for Black. Only the canonical formats have any.
} Orientation;

Orientation planes_orientation(const Position *position, InputFormat format);

static inline int orient_square(Orientation orientation, int square) {
    square = relative_square(orientation.side, square);
    square ^= (orientation.flips & FLIP_FILES ? 7 : 0) | (orientation.flips & FLIP_RANKS ? 56 : 0);
    return orientation.flips & FLIP_DIAGONAL ? square_at(7 - rank_of(square), 7 - file_of(square)) : square;
}

// Encodes the game's last position with its history. INPUT_CERES ignores `fill`: those nets always get the
// game's first position in place of earlier ones. net/ceres.h turns its planes into their real input.
Orientation planes_encode(const Game *game, InputFormat format, HistoryFill fill, InputPlanes *planes);
