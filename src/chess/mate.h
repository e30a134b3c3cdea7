// An exhaustive search for short mates. It needs no net, so it finds what a policy overlooks.
#pragma once

#include <stdatomic.h>

#include "chess/game.h"

enum { MAX_MATE_MOVES = 16 };

typedef struct MateLine {
    int length; // In plies; 0 if there is none.
    Move moves[2 * MAX_MATE_MOVES];
    bool is_refuted; // The search ran to its end, so no mate of the length asked for exists.
} MateLine;

typedef struct MateQuery {
    const MoveList *first_moves;
    int most_moves;
    int64_t *positions_left; // The search counts this down, and gives up when it is spent.
    const atomic_bool *halt; // The search also gives up once this is true.
} MateQuery;

// The index of a move that mates at once, or -1. `moves` are the position's legal ones.
int mate_in_one(const Position *position, const MoveList *moves);

// The shortest mate by the side to move, against the longest defence. The game must have room for
// 2 * MAX_MATE_MOVES more plies, and is as before afterwards.
MateLine mate_find(Game *game, MateQuery query);
