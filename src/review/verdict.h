// What a review finds out about a game's moves.
#pragma once

#include "chess/position.h"

enum { MAX_SHOWN_PLIES = 15 };

// A value for one side.
typedef struct Chances {
    float wl, d;
    int mate; // In moves: positive if that side mates, negative if it is mated, 0 if neither is proven.
} Chances;

// In per cent, where a draw is half a win. Differences of it are called points.
static inline float expected_score(Chances chances) {
    return 50 * (1 + chances.wl);
}

// A move other than the one played, and how the game would go on.
typedef struct Alternative {
    Chances chances; // For its player.
    int length;      // 0 if there is no such move.
    Move moves[MAX_SHOWN_PLIES];
} Alternative;

typedef enum {
    GRADE_NONE,
    GRADE_GOOD,
    GRADE_BRILLIANT,
    GRADE_INACCURACY,
    GRADE_MISTAKE,
    GRADE_BLUNDER,
    GRADE_COUNT,
} Grade;

// One position of the game, for its side to move. In the last one, any move is an alternative.
typedef struct Verdict {
    Move move;       // The one played, or NO_MOVE in the last position.
    Chances played;  // What that move leaves its player.
    Chances chances; // What the position is worth: the better of `played` and the alternative.
    Alternative alternative;
    int64_t visits; // That the alternatives have had together.
    Grade grade;
    bool is_sacrifice;

    // From the net of a human player, and all 0 without one.
    float chance_of_played, chance_of_alternative;
    Alternative trap; // The likeliest move that was not played, of those that are natural and blunders.
    float chance_of_trap;
} Verdict;

// The points that the move has lost. Never below 0.
static inline float verdict_drop(const Verdict *verdict) {
    return expected_score(verdict->chances) - expected_score(verdict->played);
}

typedef struct GameReview {
    int plies;
    Verdict *verdicts; // One more than there are plies.
    float accuracy[2]; // By colour, from 0 to 100; or -1 for a player who has made no move.
    const char *human; // The name of the human net's file, or NULL.
    bool has_wdl;
    int64_t visits;
} GameReview;
