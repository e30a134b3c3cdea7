// One thread of a search: it gathers a batch of leaves, has them evaluated, and backs the results up.
#pragma once

#include "mcts/search/state.h"

// An edge that visits of the present batch went through. A node's steps lie together, after their parent.
typedef struct Step {
    NodeId node, child;
    int parent; // The step that leads to `node`, or -1 at the root.
    uint16_t edge;
    Move move;
    uint32_t in_flight; // This step's part of the edge's count.
    uint32_t waiting;   // Of those, the ones with a leaf in the batch. The others have collided.
    uint32_t done;      // Visits that have a result, and that the edge has yet to count.
    uint32_t known;     // The edge's visits before this step, with those in flight.
    int clock;          // The 50-move counter after the move, once the descent has made it.
    int cycle;          // If positive, the result is a repetition after that many plies.
    Summary result;     // Otherwise, of the position after the move.
} Step;

typedef struct Leaf {
    int step, depth;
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

// Call worker_free() even after a failure.
bool worker_init(Worker *worker, Search *search, Lane *lane, int batch_size, Error *error);
void worker_free(Worker *worker);

// The work before and after the evaluation of the lane's batch.
void worker_gather(Worker *worker);
void worker_absorb(Worker *worker, BatchStatus status);

// Works until the search is halted or the graph is full.
void worker_run(void *worker);

// descend.c: sends visits down from the root. Each adds a leaf to the batch, finds a known result, or
// collides.
void descend(Worker *worker, uint32_t visits);

// backup.c: backs up the results in the steps from `first` on, and withdraws the collisions. Visits that wait
// for the batch stay in flight, unless `is_final`.
void back_up(Worker *worker, int first, bool is_final);

static inline void tally_visits(Tally *tally, uint32_t visits, int plies) {
    tally->playouts += visits;
    tally->depth_sum += (int64_t)visits * (plies + 1);
    tally->seldepth = MAX(tally->seldepth, plies + 1);
}
