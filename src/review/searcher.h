// A review's searches: each weighs some of one position's moves, in the graph that the whole game shares.
#pragma once

#include "mcts/search/search.h"
#include "review/verdict.h"

typedef struct Searcher {
    Backend *backend;
    Graph graph;
    SearchParams params;
    Notifier notifier;
    const atomic_bool *stop;     // Optional.
    void (*tick)(void *context); // Called several times a second while a search runs, on its thread.
    void *context;
} Searcher;

// How far to search: to that many visits of the moves together, or else for that long.
typedef struct Effort {
    int64_t visits;
    double milliseconds;
} Effort;

typedef struct Finding {
    Alternative best;
    int64_t visits; // With those that earlier searches have left.
} Finding;

// Finds the best of `moves` in the game's last position. It always has a value, even if that takes longer.
bool searcher_weigh(Searcher *searcher, const Game *game, const MoveList *moves, Effort effort,
                    Finding *finding, Error *error);

// Call it when the searches of a position are done. They have left its node with the value of the moves that
// were not played, which would mislead a search that comes there by another order of moves. The game ends
// with the position after `played`.
void searcher_record_move(Searcher *searcher, const Game *game, Move played, bool was_best);
