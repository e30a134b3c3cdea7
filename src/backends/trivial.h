// A small rule-based evaluator, for tests and for a move when time is up: material, the centre, and men
// that can be taken.
#pragma once

#include "backends/backend.h"

extern const BackendOps trivial_backend;

// The move that it likes best without a search. There must be one.
Move trivial_best_move(const Position *position, const MoveList *moves);
