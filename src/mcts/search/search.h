// One search, from `go` to `bestmove`.
//
// It has two sides. Its timekeeper is a thread that starts at once, reports progress, and gives the one
// answer when that is due. The work is done by whoever calls search_run(), which may be later, as when a
// net must be loaded first. The timekeeper never waits for the work.
#pragma once

#include "backends/backend.h"
#include "mcts/graph/graph.h"
#include "mcts/search/callbacks.h"
#include "mcts/search/limits.h"

typedef struct Search Search;

// The clock runs from this call. The result has two owners, the caller and whoever does the work, and each
// calls search_release().
Search *search_start(const Game *game, const SearchParams *params, const SearchLimits *limits,
                     SearchListener listener, Error *error);
void search_release(Search *search);

// The caller's side.
void search_stop(Search *search);
void search_ponder_hit(Search *search);
bool search_has_answered(Search *search);

// Whether the answer waits for search_stop() or search_ponder_hit(), whatever the limits.
bool search_is_open_ended(Search *search);

// Blocks until the answer has been given. Returns the milliseconds charged to the clock, or a negative number
// if it never started, as when pondering misses.
double search_await_answer(Search *search);

// The length in moves of a mate that the mate solver has found, or 0. The graph holds only one of its
// defences, so the next search must be told (SearchLimits.promised_mate) to solve the one that is played.
int search_solved_mate(Search *search);

// Empties a graph that was made under other settings, and says so. search_run() starts with this.
void search_fit_graph(const Search *search, Graph *graph);

// The working side. search_run() computes until the search ends. If it returns false, the search has been
// halted and awaits search_fail(), which makes it answer with what it has, if anything.
bool search_run(Search *search, Graph *graph, Backend *backend, ExclusiveTask task, Error *error);
void search_fail(Search *search);
