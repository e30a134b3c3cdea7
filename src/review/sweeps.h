// The searches of one game, in sweeps from its last position to its first.
//
// Only the moves that were not played are searched from a position. The move that was played is worth what
// the next position is, which has just been found. So a line that the players have seen further than the net
// does is followed to its end, and a sacrifice is judged by what came of it.
#pragma once

#include "review/searcher.h"

typedef struct SweepPlan {
    Effort effort;  // For each position, on average.
    Backend *human; // Optional.
    // Gets the share of the game's work that is done, on the caller's thread. Optional.
    void (*progress)(void *context, double share);
    void *context;
} SweepPlan;

// Fills in and grades the review's verdicts, which must have their moves and nothing else.
bool sweep_game(Searcher *searcher, const SweepPlan *plan, const Game *game, GameReview *review,
                Error *error);
