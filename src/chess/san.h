// Moves in standard algebraic notation, as PGN has them.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "chess/position.h"

typedef struct SanText {
    char text[8];
} SanText;

// The move must be legal.
SanText move_to_san(const Position *position, Move move);

// It also reads what people type: 0-0, e8Q, e8(Q), e2-e4, e1g1, nf3, NF3, Unicode's figurines, a needless or
// missing x, and marks such as +!? at the end. NO_MOVE, with an error, unless exactly one legal move fits.
Move move_from_san(const Position *position, Text text, Error *error);

// Whether the move shows that its writer does not tell a piece from a file by the case of its letter.
bool san_ignores_case(Text text, PieceType mover);

// Whether it is a move like bxc3, that such a writer could mean for the bishop as well as for the pawn.
bool san_depends_on_case(const Position *position, Text text);

// The bytes of the hyphen or dash that the string starts with, or 0.
int san_dash_length(const char *text);
