// What a move wins or gives up in material, in pawns, as a player would count it.
#pragma once

#include "chess/position.h"

// What the move captures or promotes to, less what the opponent can then win by captures. The move must be
// legal. A recapture is above 0, an even trade is 0, and a sacrifice is below.
int material_gain(const Position *position, Move move);
