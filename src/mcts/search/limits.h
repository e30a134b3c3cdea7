// When a search is to end, and which moves it may choose from.
#pragma once

#include "chess/position.h"
#include "mcts/time/budget.h"

// The first limit that is reached ends the search. A count of 0 is no limit.
typedef struct SearchLimits {
    TimeBudget time;
    int64_t nodes;     // The root's visits, with those that earlier searches left in the graph.
    int64_t playouts;  // The visits of this search alone.
    int depth;         // The mean depth of this search's visits.
    int mate;          // It ends on finding a mate in this many moves.
    int promised_mate; // What search_solved_mate() gave for our move before. This search finds the rest.
    bool infinite;     // There is no answer before search_stop().
    bool ponder; // There is no answer, and the clock stands, until search_ponder_hit() or search_stop().
    bool ignores_proofs;  // It goes on when the root is solved, so that the visits show the right move.
    bool solves_at_start; // A stepped search looks for a short mate first, as all others do.
    MoveList root_moves;  // The moves of `searchmoves`. Empty for all.
} SearchLimits;
