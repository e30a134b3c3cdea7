// The way down: one descent carries many visits, and splits them at each node.
#include "mcts/search/worker.h"

static void conclude(Worker *worker, Step *step, Summary result, uint32_t visits, int depth) {
    step->result = result;
    step->done = visits;
    tally_visits(&worker->tally, visits, depth);
    // A line that has ended is searched to any depth.
    if (step->cycle || is_proven(result.bounds) || depth == MAX_DEPTH)
        worker->tally.depth_credit += visits * (int64_t)MAX(worker->search->limits.depth - depth, 0);
}

// Appends a step for each edge that gets some of the visits. The node must be locked.
static void split(Worker *worker, const Selector *selector, NodeId id, int parent, LazyMoves *moves,
                  uint32_t visits, int depth) {
    Graph *graph = worker->search->graph;
    Node *node = graph_node(graph, id);
    if (worker->step_count + (int)MIN(visits, node->move_count) > worker->step_capacity)
        return;
    uint32_t shares[MAX_MOVES];
    const int count = selector_allot(selector, graph, node, moves, visits, shares);
    for (int i = 0; i < count; i++) {
        if (!shares[i])
            continue;
        const Edge *edge = &graph_edges(graph, node)[i];
        Step *step = &worker->steps[worker->step_count++];
        *step = (Step){.node = id,
                       .child = graph_child(graph, edge),
                       .parent = parent,
                       .edge = (uint16_t)i,
                       .move = edge->move,
                       .in_flight = shares[i],
                       .known = edge->visits + edge->in_flight - shares[i]};
        __builtin_prefetch(graph_node(graph, step->child));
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

// A mate in one needs no net. The node is made all the same, so that the PV and the next search know the
// move.
static bool prove_mate(Graph *graph, Node *node, LazyMoves *moves) {
    const MoveList *list = lazy_moves(moves);
    const int mate = mate_in_one(moves->position, list);
    if (mate < 0 || !graph_grow_edges(graph, node, 1))
        return false;
    float priors[MAX_MOVES] = {0};
    priors[mate] = 1;
    node_set_evaluation(node, proven_summary(OUTCOME_WIN, 1, false).score, list->moves, priors);
    Edge *edge = graph_edges(graph, node);
    const Summary mated = proven_summary(OUTCOME_LOSS, 0, false);
    *edge = node_take_move(node, moves);
    Position after;
    position_play(moves->position, edge->move, &after);
    edge_absorb(node, edge, &mated, after.clock, 1);
    return true;
}

// Acts on the node that a step has reached. Returns whether it is ours to evaluate.
static bool enter(Worker *worker, int index, LazyMoves *moves, int depth) {
    const Search *search = worker->search;
    Step *step = &worker->steps[index];
    Node *node = graph_node(search->graph, step->child);
    spin_lock(&node->lock);
    const bool is_ours = node->state == NODE_ABANDONED &&
                         !(search->params.sticky_endgames && prove_mate(search->graph, node, moves));
    if (is_ours) {
        node->state = NODE_PENDING;
    } else if (node->state == NODE_LOADED &&
               !node_is_playable(node, graph_edges(search->graph, node), moves)) {
        conclude(worker, step, (Summary){node->own, UNBOUNDED, 1}, 1, depth);
    } else if (node->state == NODE_READY) {
        const Selector selector = selector_for(&search->params, search->graph, node, NULL, moves->position,
                                               search->traits.has_moves_left);
        const Summary *summary = &selector.summary;
        if (is_proven(summary->bounds) || depth == MAX_DEPTH)
            conclude(worker, step, *summary, 1, depth);
        else if (summary->visits > step->known) // A transposition: the edge catches up at no cost.
            conclude(worker, step, *summary, MIN(step->in_flight, summary->visits - step->known), depth);
        else
            split(worker, &selector, step->child, index, moves, step->in_flight, depth);
    }
    spin_unlock(&node->lock);
    return is_ours;
}

static void add_to_batch(Worker *worker, int index, const MoveList *moves, int depth) {
    Leaf *leaf = &worker->leaves[worker->lane->batch.count];
    leaf->step = index;
    leaf->depth = depth;
    leaf->position = *game_position(&worker->path);
    memcpy(leaf->moves, moves->moves, (size_t)moves->count * sizeof(Move));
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
    NodeKey key = node_key(&worker->path);
    step->clock = position->clock;
    const bool is_drawn = is_dead_draw(position);
    LazyMoves moves;
    lazy_moves_start(&moves, position);
    int outcome = 0;
    const bool is_in_tables =
        !is_drawn && search->view.tables != TABLES_KNOW_DISTANCES && tablebase_probe(position, &outcome);
    if (!step->child) { // It is most likely new. Its moves are ready by the time its bucket is in the cache.
        graph_prefetch(search->graph, key);
        lazy_moves(&moves);
    }
    step->child = is_drawn || is_in_tables ? 0 : graph_follow(search->graph, step->child, &key);
    if (!step->child) {
        const int move_count = lazy_moves(&moves)->count;
        if (!move_count || is_drawn) {
            const bool is_mate = !move_count && position_checkers(position, position->side);
            conclude(worker, step, proven_summary(is_mate ? OUTCOME_LOSS : OUTCOME_DRAW, 0, false), 1, depth);
            return;
        }
        if (is_in_tables) {
            const float plies = fmaxf(graph_node(search->graph, step->node)->own.m - 1, 0);
            conclude(worker, step, proven_summary(outcome, plies, true), 1, depth);
            worker->tally.table_hits++;
            return;
        }
        step->child = graph_add(search->graph, key, move_count);
    }
    if (step->child && enter(worker, index, &moves, depth))
        add_to_batch(worker, index, lazy_moves(&moves), depth);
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
                                           game_position(&worker->path), search->traits.has_moves_left);
    split(worker, &selector, search->root, -1, NULL, visits, 0); // All its moves have edges.
    spin_unlock(&root->lock);
    follow_steps(worker, first, worker->step_count, 1);
}
