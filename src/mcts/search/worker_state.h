// One batch of a search, and the way that its visits took. It belongs to one thread. The collector touches it
// too, while that thread is outside the gate or waits at it.
#pragma once

#include "backends/backend.h"
#include "mcts/search/state.h"

// An edge that visits of the present batch went through. The steps form a tree, which records the way down so
// that the results can go back up it. The steps that leave one node lie together, after their parent.
typedef struct Step {
    NodeId node, child;
    int parent;    // The step that leads to `node`, or -1 at the root.
    uint16_t edge; // Its index among the node's edges.
    Move move;
    uint32_t in_flight; // The visits that this step has added to the edge's `in_flight`.
    uint32_t waiting;   // How many of them have a leaf in the batch.
    uint32_t done;      // Visits that have a result, and that the edge has yet to count.
    uint32_t known;     // The edge's visits before this step, with those in flight.
    int clock;          // The 50-move counter after the move, once the descent has made it.
    int cycle;          // If positive, the result is a repetition after that many plies.
    Summary result;     // Unless it is a repetition: what is known of the position after the move.
} Step;

// A position in the batch, with what is needed to store its evaluation.
typedef struct Leaf {
    int step;  // The one that leads to it.
    int depth; // In plies below the root.
    Position position;
    Move moves[MAX_MOVES];
} Leaf;

typedef struct Worker {
    Search *search;
    Lane *lane;
    int batch_size;
    Game path; // The game, and the moves of the descent after it.
    Step *steps;
    int step_count, step_capacity;
    Leaf *leaves; // By place in the batch.
    Tally tally;
    Error error;
    bool failed;
} Worker;

// Counts visits that have got their result at a position `plies` below the root.
static inline void tally_visits(Tally *tally, uint32_t visits, int plies) {
    tally->playouts += visits;
    tally->depth_sum += (int64_t)visits * (plies + 1);
    tally->seldepth = MAX(tally->seldepth, plies + 1);
}
