// One thread of a search. It has a worker for each batch that it may have in flight, and uses them in turn.
#pragma once

#include "mcts/search/worker_state.h"

typedef struct Searcher {
    Worker *workers;
    int worker_count;
    int number, threads;   // Its place among the search's threads, and how many those are.
    int oldest, in_flight; // The worker whose batch was sent first, and how many have been sent.
} Searcher;

// A thread's function. It does batch after batch, until the search is over or must have the graph to itself.
void searcher_run(void *searcher);
