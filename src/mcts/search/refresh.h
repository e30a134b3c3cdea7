// An edge learns of its child only when it is visited. These bring edges up to date where the user will look
// next: at the root, and along the moves that led to it. The caller must have the graph to itself.
#pragma once

#include "mcts/search/state.h"

// Makes an edge of the root say what the graph now knows of its move in this game. The reading's monitor must
// be held.
void refresh_root_edge(Search *search, Edge *edge);

// Passes what is known of the root up the game's earlier moves, so that stepping back in a GUI shows it.
void refresh_history(Search *search);
