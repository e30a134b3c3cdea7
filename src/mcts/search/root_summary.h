// The root's searchable moves at a glance, for the rules that steer and end a search.
#pragma once

#include "mcts/search/state.h"

typedef struct RootSummary {
    int moves;         // How many may be searched. The counts below are of those.
    int unproven;      // Moves whose outcome is open.
    int wins;          // Moves that are proven to win.
    int mates;         // Moves with a mate score, for either side.
    int shortest_mate; // Ours, in moves; 0 if none is proven.
    bool all_hopeless; // Every visited move is as good as lost.

    // The rest leaves out the moves that are proven to lose. An index is that of an edge, or -1 for none.
    int not_lost;
    int scored; // Moves with a visit, and so with a score of their own.
    uint32_t most_visits, second_visits;
    int likeliest; // The index of the move with the highest prior.
    int next_line; // While MultiPV has a line without a score: the index of the likeliest unvisited move.
    bool ignores_policy; // The move with the highest prior has no visit, and no other is proven to win.
} RootSummary;

// The root must be locked.
RootSummary summarize_root(const Search *search);
