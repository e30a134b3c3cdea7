// The `adaptive` time manager. It plans a share of the clock for a move, and the search then spends more or
// less than that, by how it goes. Times are in milliseconds.
#pragma once

#include "mcts/time/budget.h"

// Sets `target` and `most`. The clock must not hold what is kept back for the host's delays.
void adaptive_plan(TimeBudget *budget, GameClock clock, int game_ply, double slowmover);

// How a search stands.
typedef struct Standing {
    double leading_share;  // Of the root's visits, the part that its most visited move has.
    bool has_better_rival; // Another move with many visits has a higher value.
    double inherited_ms;   // How long the visits would take that the root had when the clock started.
} Standing;

// When to answer, from the start of the search's clock.
double adaptive_due(TimeBudget budget, Standing standing);
