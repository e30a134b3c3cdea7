// One move of a game: starting its search, and acting on the result.
#pragma once

#include "mcts/search/stepped.h"
#include "selfplay/scheduler.h"

// Holds one game in progress, with its search. When that ends it takes the next game, until it `is_closed`
// for lack of games.
typedef struct GameSlot {
    SelfGame game;
    bool is_playing, is_closed;
    Graph graphs[2];
    SteppedSearch *search;
    bool is_waiting; // For its batch's results.
    int evaluator;
    double search_start, deadline;
} GameSlot;

bool turn_begin(GameSlot *slot, const Players *players, Error *error);

// Resigns or moves, and updates the checkpoint.
bool turn_end(GameSlot *slot, const Players *players, Scheduler *scheduler, Error *error);
