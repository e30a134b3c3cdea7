// How much of a game's clock one move gets. Times are in milliseconds.
#pragma once

#include "mcts/params.h"

// The mover's clock, as `go` gives it.
typedef struct GameClock {
    double remaining, increment;
    int moves_to_go; // 0 for the rest of the game.
} GameClock;

// What the TimeManager option says.
typedef struct TimePolicy {
    double midpoint_move, steepness;         // Of the distribution of game lengths.
    double immediate_use;                    // The share of saved time that the next move gets.
    double first_move_bonus, book_ply_bonus; // For a game's first search, which has no graph to build on.
    double slowmover;
    double fixed_share; // If positive, each move simply gets this much of the clock.
} TimePolicy;

bool time_policy_parse(const char *text, TimePolicy *policy, Notifier notifier, Error *error);

// Zeroed for each game.
typedef struct TimeBank {
    double saved;
    bool has_searched;
    int next_ply;      // Of our next move, or 0 if its clock cannot be foretold.
    double next_clock; // What that move's clock would be without lag.
    double total_lag;  // What the moves have cost beyond their plans, here or on the way to the host.
    int lag_count;
} TimeBank;

// Also takes from the bank what the budget includes of it.
TimeBudget time_for_move(const TimePolicy *policy, TimeBank *bank, GameClock clock, double overhead,
                         int game_ply);

// Pays in what the search left of its budget, or takes out the excess.
void time_settle(TimeBank *bank, TimeBudget budget, double used);

TimeBudget time_for_movetime(double movetime, double overhead);
