// The two players: their settings with each colour, and what evaluates their positions.
#pragma once

#include "options/settings.h"
#include "selfplay/eval_cache.h"

enum { MAX_EVALUATORS = 4 };

typedef struct Evaluator {
    Backend *backend;
    EvalCache cache;
} Evaluator;

typedef struct Seat {
    Settings settings;
    int evaluator;
} Seat;

typedef struct Players {
    Settings common;   // By the flags without a scope.
    Seat seats[2][2];  // By player and colour.
    uint64_t identity; // Of the nets, and of the flags that bear on how a game goes.
    Evaluator evaluators[MAX_EVALUATORS];
    int evaluator_count;
} Players;

// A flag may start with player1. or player2., with white. or black., or with one of each. The narrower
// scope wins, and a colour over a player.
bool players_configure(Players *players, char **arguments, int count, Notifier notices, Error *error);

// Seats with the same net and backend share an evaluator. Call players_close() even after a failure.
bool players_open(Players *players, Notifier notices, Error *error);
void players_close(Players *players);
