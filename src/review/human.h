// What people would play, by a net that was trained on their games.
#pragma once

#include "review/searcher.h"

// The moves of one position that have NATURAL_CHANCE or more and were not played, the likeliest first.
typedef struct NaturalMoves {
    int count;
    Move moves[6];
    float chances[6];
} NaturalMoves;

Backend *human_open(const char *path, Notifier notifier, Error *error);

// Sets each verdict's chances of the move played and of the alternative. `naturals` is by ply, and zeroed.
bool human_foresee(Backend *human, const Searcher *searcher, const Game *game, GameReview *review,
                   NaturalMoves *naturals, Error *error);
