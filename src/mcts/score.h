// Values of positions: estimated ones, and proven ones.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Score {
    float wl; // The chance of a win less that of a loss.
    float d;  // The chance of a draw.
    float m;  // Plies to the end of the game.
} Score;

enum { OUTCOME_LOSS = -1, OUTCOME_DRAW = 0, OUTCOME_WIN = 1 };

// The outcomes that are still possible with best play. When the two meet, the outcome is proven.
typedef struct Bounds {
    int lower, upper;
    bool by_table; // The proof rests on a tablebase, so its plies are no distance to mate.
    // The plies by which a proven win or loss may raise the 50-move counter before it mates or resets it. The
    // proof holds only where the counter leaves that much room. 0 for other bounds, which hold everywhere.
    uint8_t span;
} Bounds;

#define UNBOUNDED ((Bounds){OUTCOME_LOSS, OUTCOME_WIN, false, 0})

// What is known of a position, for its side to move.
typedef struct Summary {
    Score score;
    Bounds bounds;
    uint32_t visits; // The net's evaluation of the position itself counts as the first.
} Summary;

static inline Summary proven_summary(int outcome, float plies, bool by_table) {
    return (Summary){
        {(float)outcome, outcome == OUTCOME_DRAW ? 1 : 0, plies}, {outcome, outcome, by_table, 0}, 1};
}

static inline bool is_proven(Bounds bounds) {
    return bounds.lower == bounds.upper;
}

static inline bool is_decisive(Bounds bounds) {
    return is_proven(bounds) && bounds.lower != OUTCOME_DRAW;
}

// Moves until mate: positive if the move wins, negative if it loses, 0 if neither is proven.
static inline int mate_distance(Bounds bounds, Score score) {
    if (!is_proven(bounds) || bounds.by_table)
        return 0;
    return bounds.lower * ((int)score.m / 2 + 1);
}
