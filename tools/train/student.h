// The net that is being taught. Its guesses are the moves that its search will look at.
#pragma once

#include "backends/backend.h"
#include "base/random.h"

// Opens the net on the CPU. Returns NULL on failure. Close it with backend_close().
Backend *student_open(const char *weights, Error *error);

// Draws a legal move at random from the net's policy. It avoids `shunned` unless there is no other move.
bool student_guess(Backend *student, const Game *game, Move shunned, Random *random, Move *guess,
                   Error *error);
