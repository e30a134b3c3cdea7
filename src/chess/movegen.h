// Legal moves.
#pragma once

#include "chess/position.h"

void generate_moves(const Position *position, MoveList *list);

// The number of move sequences of `depth` plies.
uint64_t perft(const Position *position, int depth);
