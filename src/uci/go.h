// The arguments of `go`.
#pragma once

#include "engine/engine.h"

// `position` may be NULL. A malformed number is an error; unknown words and illegal `searchmoves` are
// dropped, with a notice. *perft_depth is set only for `go perft`.
bool go_parse(const char *arguments, const Position *position, GoRequest *request, int *perft_depth,
              Notifier notifier, Error *error);

// Prints the count after each move, and then their sum.
void go_perft(const Position *position, int depth, bool chess960);
