// How much of a game's clock one move gets. Times are in milliseconds.
//
// The formulas and keys are those of lc0's `legacy` and `alphazero` time managers. The reserve for lag is
// ours, and so is the manager in adaptive.h.
#pragma once

#include "base/error.h"
#include "mcts/time/budget.h"

// What the TimeManager option says.
typedef struct TimePolicy {
    bool is_adaptive;                // Then only `slowmover` applies.
    double midpoint_move, steepness; // The median length of a game in moves, and how little lengths vary.
    double immediate_use;            // The share of saved time that the next move gets.
    double first_move_bonus, book_ply_bonus; // For a game's first search, which has no graph to build on.
    double slowmover;                        // Multiplies each move's share. Later moves pay for it.
    double fixed_share;                      // If positive, each move simply gets this much of the clock.
} TimePolicy;

bool time_policy_parse(const char *text, TimePolicy *policy, Notifier notifier, Error *error);

// What the time manager remembers from move to move. It is zeroed for each game.
typedef struct TimeBank {
    double saved; // What earlier moves have left of their budgets.
    bool has_searched;
    int next_ply;      // Of our next move, or 0 if its clock cannot be foretold.
    double next_clock; // What that move's clock would be without lag.
    double total_lag;  // What the moves have cost beyond their plans, here or on the way to the host.
    int lag_count;
} TimeBank;

// The budget for a move. Saved time that goes into it is taken out of the bank.
TimeBudget time_for_move(const TimePolicy *policy, TimeBank *bank, GameClock clock, double overhead,
                         int game_ply);

// Pays in what the search left of its budget, or takes out the excess.
void time_settle(TimeBank *bank, TimeBudget budget, double used);

// The budget for `go movetime`.
TimeBudget time_for_movetime(double movetime, double overhead);
