#include "mcts/search/descend.h"

#include "mcts/search/select.h"

// Ends `visits` of the step with a result that needed no net. `depth` is that of the position after the move.
static void conclude(Worker *worker, Step *step, Summary result, uint32_t visits, int depth) {
    step->result = result;
    step->done = visits;
    tally_visits(&worker->tally, visits, depth);
    // For a depth limit, a line that has ended counts as searched to that depth.
    if (step->cycle || is_proven(result.bounds) || depth == MAX_DEPTH)
        worker->tally.depth_credit += visits * (int64_t)MAX(worker->search->setup.limits.depth - depth, 0);
}

// Appends a step for each edge that gets some of the visits. The node must be locked.
static void split(Worker *worker, const Selector *selector, NodeId id, int parent, LazyMoves *moves,
                  uint32_t visits, int depth) {
    Graph *graph = worker->search->work.graph;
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
           (entry->repetitions == 1 && worker->search->setup.params.two_fold_draws && entry->cycle <= depth);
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

// Takes the step's visits into the node that it has reached: they end there, or are split among its edges, or
// collide if another batch has the node. Returns true if the node is new, and this worker must evaluate it.
static bool enter(Worker *worker, int index, LazyMoves *moves, int depth) {
    const Search *search = worker->search;
    Step *step = &worker->steps[index];
    Node *node = graph_node(search->work.graph, step->child);
    spin_lock(&node->lock);
    const bool is_ours = node->state == NODE_ABANDONED && !(search->setup.params.sticky_endgames &&
                                                            prove_mate(search->work.graph, node, moves));
    if (is_ours) {
        node->state = NODE_PENDING;
    } else if (node->state == NODE_LOADED &&
               !node_is_playable(node, graph_edges(search->work.graph, node), moves)) {
        // A file has given it wrong moves, so only its value is used.
        conclude(worker, step, (Summary){node->own, UNBOUNDED, 1}, 1, depth);
    } else if (node->state == NODE_READY) {
        const Selector selector = selector_for(&search->setup.params, search->work.graph, node, NULL,
                                               moves->position, search->work.traits.has_moves_left);
        const Summary *summary = &selector.summary;
        if (is_proven(summary->bounds) || depth == MAX_DEPTH)
            conclude(worker, step, *summary, 1, depth);
        // The node has had more visits than this edge, through other parents. The edge catches up for free.
        else if (summary->visits > step->known)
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
    const SearchParams *params = &worker->search->setup.params;
    lane_add(worker->lane, &worker->path, moves, params->history_fill)->may_be_fast = !params->keeps_accuracy;
    worker->steps[index].waiting = 1;
}

// Concludes the step if the game ends at the position after its move, or the tablebases know the outcome.
// `table_outcome` is NULL unless they do. Returns false if the position has to be searched.
static bool conclude_if_decided(Worker *worker, Step *step, LazyMoves *moves, bool is_drawn,
                                const int *table_outcome, int depth) {
    const Position *position = moves->position;
    const bool has_moves = lazy_moves(moves)->count > 0;
    if (!has_moves || is_drawn) {
        const bool is_mate = !has_moves && position_checkers(position, position->side);
        conclude(worker, step, proven_summary(is_mate ? OUTCOME_LOSS : OUTCOME_DRAW, 0, false), 1, depth);
        return true;
    }
    if (!table_outcome)
        return false;
    // The probe gives no distance, so the parent's estimate stands in for one.
    const float plies = fmaxf(graph_node(worker->search->work.graph, step->node)->own.m - 1, 0);
    conclude(worker, step, proven_summary(*table_outcome, plies, true), 1, depth);
    worker->tally.table_hits++;
    return true;
}

// Handles the position after the step's move, with which the worker's path ends. It is not inlined, so that
// its large stack frame is not repeated for each ply of the recursion.
__attribute__((noinline)) static void arrive(Worker *worker, int index, int depth) {
    const Search *search = worker->search;
    Graph *graph = search->work.graph;
    Step *step = &worker->steps[index];

    // 1. A repetition depends on the path and not on the position, so it comes before any node.
    if (is_repetition_draw(worker, depth)) {
        step->cycle = game_last(&worker->path)->cycle;
        conclude(worker, step, (Summary){0}, 1, depth);
        return;
    }

    // 2. Find the position's node. Draws by rule and tablebase positions have none.
    const Position *position = game_position(&worker->path);
    NodeKey key = node_key(&worker->path);
    step->clock = position->clock;
    LazyMoves moves;
    lazy_moves_start(&moves, position);
    int outcome = 0;
    const bool is_drawn = is_dead_draw(position);
    const bool is_in_tables = !is_drawn && search->view.tables != TABLES_KNOW_DISTANCES &&
                              tablebase_probe(graph->tables, position, &outcome);
    if (!step->child) {
        // It is most likely new. Generating its moves fills the wait for the hash table's cache line.
        graph_prefetch(graph, key);
        lazy_moves(&moves);
    }
    step->child = is_drawn || is_in_tables ? 0 : graph_follow(graph, step->child, &key);

    // 3. Without a node, the outcome is either known, or the position gets a new node.
    if (!step->child) {
        if (conclude_if_decided(worker, step, &moves, is_drawn, is_in_tables ? &outcome : NULL, depth))
            return;
        step->child = graph_add(graph, key, lazy_moves(&moves)->count);
    }

    // 4. Go into the node. If the graph was too full to add it, the visits count as collisions.
    if (step->child && enter(worker, index, &moves, depth))
        add_to_batch(worker, index, lazy_moves(&moves), depth);
}

// Follows the steps from `first` to `end`, and all below them, depth first.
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
    const Selector selector = selector_for(&search->setup.params, search->work.graph, root, &search->view,
                                           game_position(&worker->path), search->work.traits.has_moves_left);
    split(worker, &selector, search->work.root, -1, NULL, visits,
          0); // The root's moves all have edges, so none is generated.
    spin_unlock(&root->lock);
    follow_steps(worker, first, worker->step_count, 1);
}
