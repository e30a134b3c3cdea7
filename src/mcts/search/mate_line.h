// The lines of proven mates in the graph: reading one, and storing one that the mate solver has found.
// The reading's monitor must be held for all of these, and the graph be readable.
#pragma once

#include "mcts/search/state.h"

typedef enum {
    WALK_MATES,    // The line is whole.
    WALK_GAP,      // The graph lacks the next move.
    WALK_OUTDATED, // The position at its end has a shorter mate by now than the move into it says.
    WALK_BLOCKED,  // It cannot be made whole in this game.
} WalkEnd;

typedef struct MateWalk {
    WalkEnd end;
    int plies; // Of the whole mate, by the root's edge.
    int length;
    Move moves[MAX_PV_LENGTH];
    NodeId last_parent, last_child; // On each side of the last move. The child is set only if it is outdated.
    int last_clock;                 // The 50-move counter after that move.
} MateWalk;

// Follows a root move that mates or is mated, for as long as the distances agree.
MateWalk mate_line_walk(Search *search, Move first);

// Passes the shorter mate at the end of an outdated walk one move up. No worker may be running.
void mate_line_update(Search *search, const MateWalk *walk);

// Stores a mate from the last position of `path`, as far as the graph has room. No worker may be running.
void mate_line_store(Search *search, Game *path, const MateLine *line);
