// One move of a game: starting its search, and acting on the result.
#pragma once

#include "mcts/search/stepped.h"
#include "selfplay/dealer.h"

// A place for one game at a time.
typedef struct Table {
    SelfGame game;
    bool is_playing, is_closed;
    Graph graphs[2];
    SteppedSearch *search;
    bool is_waiting; // For its batch's results.
    int evaluator;
    double search_start, deadline;
} Table;

bool turn_begin(Table *table, const Players *players, Error *error);

// Resigns or moves, and updates the checkpoint.
bool turn_end(Table *table, const Players *players, Dealer *dealer, Error *error);
