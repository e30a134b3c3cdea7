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

// It also reads what people type: 0-0, e8Q, e2-e4, a needless or missing x, and marks such as +!? at the end.
// NO_MOVE, with an error, unless exactly one legal move fits.
Move move_from_san(const Position *position, Text text, Error *error);
