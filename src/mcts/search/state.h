// What the threads of one search share. Private to src/mcts/.
#pragma once

#include "base/random.h"
#include "chess/mate.h"
#include "mcts/search/search.h"
#include "mcts/search/select.h"
#include "os/clock.h"

// A visit that gets this far takes the value of the node there.
enum { MAX_DEPTH = 512 };

// Counts of one batch, or of the whole search.
typedef struct Tally {
    int64_t playouts, evaluations, depth_sum, batches, table_hits;
    int64_t depth_credit; // For a depth limit: the plies by which lines that have ended stayed short of it.
    int seldepth;
} Tally;

typedef enum {
    GRAPH_NOT_READY,
    GRAPH_READABLE,
    GRAPH_BUSY, // The collector has it, or the work is over: `snapshot` holds the result.
} GraphAccess;

struct Search {
    // Fixed from the start.
    Game game;
    SearchParams params;
    SearchLimits limits;
    SearchListener listener;
    Contempt contempt;
    MoveList legal_moves;
    double start_time;
    Thread timekeeper;

    // Written only while `access` keeps the timekeeper out and no worker runs.
    Graph *graph;
    NetTraits traits;
    ExclusiveTask task;
    NodeId root;

    RootView view; // Guarded by the root node's lock.

    atomic_int owners;
    atomic_bool answered;
    atomic_bool halted;        // Workers give up their batches.
    atomic_bool graph_is_full; // Workers finish their batches, and make way for the collector.
    atomic_bool wants_solver;  // They make way for the exhaustive search likewise.
    _Atomic int64_t allowance; // Visits that the node limit has left, less those that batches have claimed.
    _Atomic int64_t horizon;   // The visits so far or still to come, if fewer. It bounds collisions.

    Monitor monitor; // Guards the rest. Take it before a node's lock, never after.
    GraphAccess access;
    bool pondering, stop_requested, finished, failed;
    double clock_start, stop_time, answer_time, first_result_time;
    MateLine mate;                       // From the exhaustive search.
    int mate_to_shorten, shortened_mate; // In moves: the length that it is to beat or 0, and the last one.
    int mended_mates; // How many of the root's moves had a mate score when it last completed their lines.
    bool has_refuted_mate; // It has shown that the mate of `go mate` does not exist.
    Tally tally;
    int64_t playout_limit;
    uint32_t kld_visits[MAX_MOVES]; // The root's edges at the last checkpoint.
    int64_t kld_total;
    Random random;
    SearchReport snapshot;

    // The timekeeper's own.
    SearchReport report;
    Game line; // For walking along a PV. It is used under the monitor.
};

static inline Node *root_node(const Search *search) {
    return graph_node(search->graph, search->root);
}

static inline bool task_is_due(const Search *search) {
    return search->task.due && clock_ms() >= *search->task.due;
}

// One node asks for the net's own move, as with Maia, whatever the graph knows from earlier searches.
static inline bool plays_by_policy(const Search *search) {
    return search->limits.nodes == 1 && !search->limits.mate;
}

// A counter beyond 100 is reached only from a root where the host has played on. There the search plays on
// too, and RootView allows for the claim. So only 100 itself is a draw.
static inline bool is_dead_draw(const Position *position) {
    return position->clock == FIFTY_MOVE_PLIES || position_lacks_mating_material(position);
}

static inline int mean_depth(const Tally *tally) {
    return (int)MAX(tally->depth_sum / MAX(tally->playouts, 1), 1);
}

// search.c: a search without its timekeeper, and its parts.
Search *search_create(const Game *game, const SearchParams *params, const SearchLimits *limits, Error *error);
void search_free(Search *search);
void search_attach(Search *search, Graph *graph, NetTraits traits);
void search_make_room(Search *search);

// root.c: finds or adds the root, and puts it in the batch with the game's real history. The timekeeper gets
// in as soon as the root has any evaluation. search_account() must follow root_adopt(), and applies the
// limits.
void root_request(Search *search, Lane *lane);
void root_adopt(Search *search, const EvalResult *result);

// root.c: its own visit and those of the allowed moves. The root must be locked.
int64_t root_visits(const Search *search);

// solve.c: the exhaustive search for mates, before the workers start and when `wants_solver` calls for it.
void solve_at_start(Search *search, Game *path);
void solve_on_call(Search *search, Game *path);

// refresh.c: the first makes an edge of the root say what the graph now knows of the move in this game, under
// the monitor. The second passes what is known of the root up the game's earlier moves.
void refresh_root_edge(Search *search, Edge *edge);
void refresh_history(Search *search);

// stop.c: adds a batch's counts, and ends the search if a rule says so. It takes the monitor.
void search_account(Search *search, const Tally *batch);

// pv.c: fills in the move's PV. The monitor must be held, and the graph readable.
void trace_pv(Search *search, MoveReport *entry);

// report.c: the monitor must be held, and the graph readable.
void report_build(Search *search, SearchReport *report);

// timekeeper.c
void keep_time(void *search);
