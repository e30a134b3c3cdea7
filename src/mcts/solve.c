// When the exhaustive search for mates runs, and for how long. The graph proves only the mates that the net
// leads it to, and stops at the first; this finds the shortest.
#include "mcts/state.h"

// In positions, of which it tries a few million a second.
enum {
    LEAST_EFFORT = 200000,
    EFFORT_PER_PLAYOUT = 50,
    PROMISE_EFFORT = 5000000,
    MOST_EFFORT = 20000000, // It settles mates in 4, and most in 5.
};

// So that the positions before learn of it. The rest of the line stays out of the graph.
static void enter_proof(Search *search, const MateLine *line) {
    Node *root = root_node(search);
    const Summary lost = proven_summary(OUTCOME_LOSS, (float)(line->length - 1), false);
    spin_lock(&root->lock);
    for (Edge *edge = graph_edges(search->graph, root);
         edge < graph_edges(search->graph, root) + root->edge_count; edge++)
        if (line->length && edge->move == line->moves[0])
            edge_absorb(edge, &lost, !edge->visits);
    spin_unlock(&root->lock);
}

static void solve(Search *search, Game *path, int most_moves, int64_t effort) {
    const MoveList *wanted = &search->limits.root_moves;
    const MateLine line = mate_find(path, (MateQuery){wanted->count ? wanted : &search->legal_moves,
                                                      most_moves, effort, &search->halted});
    monitor_enter(&search->monitor);
    search->mate = line;
    enter_proof(search, &line);
    monitor_leave(&search->monitor);
}

// A mate in 2 costs about as much as one evaluation, and a mate in 3 a millisecond or two.
static int affordable_moves(const SearchLimits *limits) {
    return limits->time.target >= 200 && (!limits->nodes || limits->nodes >= 500) ? 3 : 2;
}

// One node asks for the net's own move, as with Maia.
void solve_at_start(Search *search, Game *path) {
    const SearchLimits *limits = &search->limits;
    if (limits->mate)
        solve(search, path, limits->mate, MOST_EFFORT);
    else if (search->params.sticky_endgames && limits->nodes != 1)
        solve(search, path, MAX(limits->promised_mate - 1, affordable_moves(limits)),
              limits->promised_mate ? PROMISE_EFFORT : LEAST_EFFORT);
}

// One of the same length is welcome too: its line is whole, where the graph may lack some positions.
void solve_for_shorter_mate(Search *search, Game *path) {
    solve(search, path, search->mate_to_shorten,
          CLAMP(EFFORT_PER_PLAYOUT * search->tally.playouts, LEAST_EFFORT, MOST_EFFORT));
    search->mate_to_shorten = 0;
}

int search_solved_mate(Search *search) {
    monitor_enter(&search->monitor);
    const int moves = (search->mate.length + 1) / 2;
    monitor_leave(&search->monitor);
    return moves;
}
