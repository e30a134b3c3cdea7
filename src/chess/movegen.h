// Legal moves.
#pragma once

#include "chess/position.h"

void generate_moves(const Position *position, MoveList *list);

// Usually faster than generate_moves(), since it stops at the first king move that is legal.
bool has_legal_move(const Position *position);

// The number of move sequences of `depth` plies.
uint64_t perft(const Position *position, int depth);
