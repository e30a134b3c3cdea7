// The net that is being taught. Its guesses are the moves that its search will look at.
#pragma once

#include "backends/backend.h"
#include "base/random.h"

// NULL on failure. Close it with backend_close().
Backend *student_open(const char *weights, Error *error);

// A legal move, drawn from the net's policy. It is `shunned` only if there is no other.
bool student_guess(Backend *student, const Game *game, Move shunned, Random *random, Move *guess,
                   Error *error);
