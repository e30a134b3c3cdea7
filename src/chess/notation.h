// Moves as UCI writes them.
#pragma once

#include "base/text.h"
#include "chess/position.h"

typedef struct MoveText {
    char text[6];
} MoveText;

// Castling is king-takes-rook with `chess960`, and also when the king is off the e-file, where the usual
// form could be a plain king move. NO_MOVE is "0000".
MoveText move_to_uci(Move move, bool chess960);

// The legal move that `text` names, or NO_MOVE. Castling may be written either way, and a promotion
// without a letter is to a knight.
Move move_from_uci(const Position *position, Text text);
