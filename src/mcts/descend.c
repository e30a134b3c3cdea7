// The way down: one descent carries many visits, and splits them at each node.
#include "chess/movegen.h"
#include "mcts/worker.h"

static void conclude(Worker *worker, Step *step, Summary result, uint32_t visits, int depth) {
    step->result = result;
    step->done = visits;
    tally_visits(&worker->tally, visits, depth);
}

// Appends a step for each edge that gets some of the visits. The node must be locked.
static void split(Worker *worker, const Selector *selector, NodeId id, int parent, uint32_t visits,
                  int depth) {
    Graph *graph = worker->search->graph;
    Node *node = graph_node(graph, id);
    if (worker->step_count + (int)MIN(visits, node->move_count) > worker->step_capacity)
        return;
    uint32_t shares[MAX_MOVES];
    const int count = selector_allot(selector, graph, node, visits, shares);
    for (int i = 0; i < count; i++) {
        if (!shares[i])
            continue;
        const Edge *edge = &graph_edges(graph, node)[i];
        Step *step = &worker->steps[worker->step_count++];
        *step = (Step){.node = id,
                       .child = edge->child,
                       .parent = parent,
                       .edge = (uint16_t)i,
                       .move = node->moves[i].move,
                       .in_flight = shares[i],
                       .known = edge->visits + edge->in_flight - shares[i]};
        __builtin_prefetch(graph_node(graph, edge->child));
        if (is_proven(edge_bounds(edge)))
            conclude(worker, step, proven_summary(-edge->lower, edge->score.m, edge->by_table), 1, depth + 1);
    }
}

// A first repetition counts as a draw when the whole cycle lies within the search: either side could go on.
static bool is_repetition_draw(const Worker *worker, int depth) {
    const GameEntry *entry = game_last(&worker->path);
    return entry->repetitions >= 2 ||
           (entry->repetitions == 1 && worker->search->params.two_fold_draws && entry->cycle <= depth);
}

// A counter beyond 100 means that the host plays on, so only 100 itself is a draw.
static bool is_dead_draw(const Position *position) {
    return position->clock == FIFTY_MOVE_PLIES || position_lacks_mating_material(position);
}

// Acts on the node that a step has reached. Returns whether it is ours to evaluate.
static bool enter(Worker *worker, int index, int depth) {
    const Search *search = worker->search;
    Step *step = &worker->steps[index];
    Node *node = graph_node(search->graph, step->child);
    spin_lock(&node->lock);
    const NodeState state = node->state;
    if (state == NODE_ABANDONED) {
        node->state = NODE_PENDING;
    } else if (state == NODE_READY) {
        const Selector selector =
            selector_for(&search->params, search->graph, node, NULL, game_position(&worker->path)->side,
                         search->traits.has_moves_left);
        const Summary *summary = &selector.summary;
        if (is_proven(summary->bounds) || depth == MAX_DEPTH)
            conclude(worker, step, *summary, 1, depth);
        else if (summary->visits > step->known) // A transposition: the edge catches up at no cost.
            conclude(worker, step, *summary, MIN(step->in_flight, summary->visits - step->known), depth);
        else
            split(worker, &selector, step->child, index, step->in_flight, depth);
    }
    spin_unlock(&node->lock);
    return state == NODE_ABANDONED;
}

static void add_to_batch(Worker *worker, int index, const MoveList *moves, int depth) {
    worker->leaves[worker->lane->batch.count] = (Leaf){index, depth};
    lane_add(worker->lane, &worker->path, moves, worker->search->params.history_fill);
    worker->steps[index].waiting = 1;
}

// The path ends with the step's move. This is kept apart from the recursion, for its large frame.
__attribute__((noinline)) static void arrive(Worker *worker, int index, int depth) {
    Search *search = worker->search;
    Step *step = &worker->steps[index];
    if (is_repetition_draw(worker, depth)) {
        step->cycle = game_last(&worker->path)->cycle;
        conclude(worker, step, (Summary){0}, 1, depth);
        return;
    }
    const Position *position = game_position(&worker->path);
    const NodeKey key = node_key(&worker->path);
    const bool is_drawn = is_dead_draw(position);
    MoveList moves;
    moves.count = 0;
    int outcome = 0;
    const bool is_in_tables =
        !is_drawn && search->view.tables != TABLES_KNOW_DISTANCES && tablebase_probe(position, &outcome);
    if (!step->child) { // It is most likely new. Its moves are ready by the time its bucket is in the cache.
        graph_prefetch(search->graph, key);
        generate_moves(position, &moves);
    }
    step->child = is_drawn || is_in_tables ? 0 : graph_follow(search->graph, step->child, key);
    if (!step->child) {
        if (!moves.count)
            generate_moves(position, &moves);
        if (!moves.count || is_drawn) {
            const bool is_mate = !moves.count && position_checkers(position, position->side);
            conclude(worker, step, proven_summary(is_mate ? OUTCOME_LOSS : OUTCOME_DRAW, 0, false), 1, depth);
            return;
        }
        if (is_in_tables) {
            const float plies = fmaxf(graph_node(search->graph, step->node)->own.m - 1, 0);
            conclude(worker, step, proven_summary(outcome, plies, true), 1, depth);
            worker->tally.table_hits++;
            return;
        }
        step->child = graph_add(search->graph, key, &moves);
    }
    if (step->child && enter(worker, index, depth)) {
        if (!moves.count)
            generate_moves(position, &moves);
        add_to_batch(worker, index, &moves, depth);
    }
}

// `depth` is that of the positions after the steps' moves. Returns how many leaves they added to the batch.
static uint32_t follow_steps(Worker *worker, int first, int end, int depth) {
    uint32_t waiting = 0;
    for (int index = first; index < end; index++) {
        Step *step = &worker->steps[index];
        if (step->done)
            continue;
        const int below = worker->step_count;
        game_push(&worker->path, step->move);
        arrive(worker, index, depth);
        if (worker->step_count > below)
            step->waiting = follow_steps(worker, below, worker->step_count, depth + 1);
        game_pop(&worker->path);
        waiting += step->waiting;
    }
    return waiting;
}

void descend(Worker *worker, uint32_t visits) {
    Search *search = worker->search;
    Node *root = root_node(search);
    const int first = worker->step_count;
    spin_lock(&root->lock);
    const Selector selector = selector_for(&search->params, search->graph, root, &search->view,
                                           game_position(&worker->path)->side, search->traits.has_moves_left);
    split(worker, &selector, search->root, -1, visits, 0);
    spin_unlock(&root->lock);
    follow_steps(worker, first, worker->step_count, 1);
}
