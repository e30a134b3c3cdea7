// What the threads of one search share. Private to src/mcts/search/.
//
// Each struct here has one rule for who may touch it, which its comment gives. Locks are taken in this order:
// the gate, the monitor of SearchReading, that of SearchProgress, and then one node's lock. No thread holds
// the locks of two nodes.
#pragma once

#include "base/random.h"
#include "chess/mate.h"
#include "mcts/graph/graph.h"
#include "mcts/search/callbacks.h"
#include "mcts/search/limits.h"
#include "mcts/search/root_view.h"
#include "mcts/time/search_clock.h"
#include "os/clock.h"
#include "os/gate.h"

// In plies. A visit that gets this far takes the value of the node there.
enum { MAX_DEPTH = 512 };

// What was asked for. search_create() and search_start() write it; after that all threads only read it.
typedef struct SearchSetup {
    Game game;
    SearchParams params;
    SearchLimits limits;
    SearchListener listener;
    Contempt contempt;
    MoveList legal_moves;
    double start_time; // Of `go`, by clock_ms().
} SearchSetup;

// What the search works on. The thread in search_run() owns it, and writes it only while no worker runs and
// SearchReading.access keeps the timekeeper out. The collector moves the root, with the gate closed.
typedef struct SearchWork {
    Graph *graph;
    NodeId root;
    NetTraits traits;
    ExclusiveTask task;
    struct Worker *workers;
    int worker_count;
    NodeId **pins;         // Room for the collector to list the root and every step of the workers.
    int64_t halved_visits; // What halving has taken from the root. The reports still count them.
} SearchWork;

// Atomics, which any thread may read and write without a lock. Workers look at them for every batch.
typedef struct SearchSignals {
    atomic_int owners;        // How many calls of search_release() are still to come.
    atomic_bool answered;     // The listener has had its answer.
    atomic_bool halted;       // The search is over. Workers give up their batches.
    atomic_bool must_halve;   // Workers finish their batches and return, so that all visits can be halved.
    atomic_bool wants_solver; // Workers finish their batches and return, so that the mate solver can run.
    _Atomic int64_t unclaimed_visits; // What the node limit has left, less what batches in flight have taken.
    // The root's visits so far, or those still to come if they are fewer. It limits a batch's collisions.
    _Atomic int64_t search_size;
    _Atomic int64_t root_visits; // After the last batch. It limits how many visits may be in flight.
} SearchSignals;

// Counts of one batch, or of the whole search.
typedef struct Tally {
    int64_t playouts;    // Visits that got a result,
    int64_t evaluations; // of which these got it from the net.
    int64_t depth_sum, batches, table_hits;
    int64_t depth_credit; // For a depth limit: the plies by which lines that have ended stayed short of it.
    int seldepth;         // The depth of the deepest visit.
} Tally;

// Whether the timekeeper may read the graph for a report.
typedef enum {
    GRAPH_NOT_READY, // The root has no evaluation yet.
    GRAPH_READABLE,
    GRAPH_BUSY, // The collector has it, or the work is over. SearchReading.snapshot holds the result.
} GraphAccess;

// What the mate solver has done in this search. Lengths are in moves.
typedef struct SolverProgress {
    MateLine mate;         // The mate that it has found, or an empty line.
    int mate_to_shorten;   // The graph's mate that it is now asked to beat, or 0.
    int shortened_mate;    // The last one that it was asked to beat. It is not asked twice.
    int repaired_mates;    // How many of the root's moves had a mate score when it last repaired their lines.
    bool has_refuted_mate; // It has shown that the mate of `go mate` does not exist.
} SolverProgress;

// The visits of the root's edges when MinimumKLDGainPerNode was last tested.
typedef struct KldSample {
    uint32_t visits[MAX_MOVES];
    int64_t total;
} KldSample;

// How far the search has come. Whoever holds `monitor` owns the rest of it. Each batch takes it, so nobody
// holds it for more than a moment.
typedef struct SearchProgress {
    Monitor monitor;
    bool has_root; // The root has an evaluation, so there can be a report.
    SearchClock clock;
    Tally tally;
    int64_t playout_limit; // What the limits on nodes and playouts leave for this search.
    SolverProgress solver; // Its mate is written under both monitors, and so may be read under either.
    KldSample kld;
} SearchProgress;

// What it takes to read the graph for a report. Whoever holds `monitor` owns the rest of it.
typedef struct SearchReading {
    Monitor monitor;
    GraphAccess access;
    Random random; // For noise and temperature.
    SearchReport snapshot;
    Game line; // The game, with room to play a PV after it. Whoever pushes moves onto it takes them back.
} SearchReading;

// The timekeeper's thread owns this. A stepped search has no such thread, and uses only the report.
typedef struct Timekeeper {
    Thread thread;
    SearchReport report; // The listener reads it while no monitor is held.
} Timekeeper;

typedef struct Search {
    SearchSetup setup;
    SearchWork work;
    // root.c fills it in before any other thread looks. After that it is written under the root node's lock.
    RootView view;
    SearchSignals signals;
    Gate gate; // A worker is inside while it touches the graph, and not while it waits for the net.
    SearchProgress progress;
    SearchReading reading;
    Timekeeper timekeeper;
} Search;

// A search with no timekeeper and no graph yet.
Search *search_create(const Game *game, const SearchParams *params, const SearchLimits *limits, Error *error);
void search_free(Search *search);

// The root's own visit, and those of the moves that `searchmoves` allows. The root must be locked.
int64_t root_visits(const Search *search);

static inline Node *root_node(const Search *search) {
    return graph_node(search->work.graph, search->work.root);
}

static inline Edge *root_edges(const Search *search) {
    return graph_edges(search->work.graph, root_node(search));
}

// False for the stepped searches of self-play, whose visits must stay those that lc0 would make.
static inline bool has_timekeeper(const Search *search) {
    return search->setup.listener.answer != NULL;
}

static inline bool task_is_due(const Search *search) {
    return search->work.task.due && clock_ms() >= *search->work.task.due;
}

// One node asks for the net's own move, as with Maia, whatever the graph knows from earlier searches.
static inline bool plays_by_policy(const Search *search) {
    return search->setup.limits.nodes == 1 && !search->setup.limits.mate;
}

// A 50-move counter beyond 100 is reached only from a root where the host has played on. There the search
// plays on too, and RootView allows for a claim. So only a counter of exactly 100 is a draw.
static inline bool is_dead_draw(const Position *position) {
    return position->clock == FIFTY_MOVE_PLIES || position_lacks_mating_material(position);
}
