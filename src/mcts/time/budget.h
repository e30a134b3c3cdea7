// The time that one search may take.
#pragma once

#include <stdbool.h>

// The mover's clock, as `go` gives it.
typedef struct GameClock {
    double remaining, increment;
    int moves_to_go; // 0 for the rest of the game.
} GameClock;

// The times are milliseconds from the start of the search's clock, and infinite without a time limit.
typedef struct TimeBudget {
    double target;      // When to answer.
    double most;        // If positive, the search may move its answer up to here, or before the target.
    double latest;      // When to answer even though the net has not evaluated the root yet.
    bool may_end_early; // Smart pruning may end it. False when the user asked for an amount of search.
} TimeBudget;
