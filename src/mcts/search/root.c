// Setting up the root. Its node is shared with earlier searches, which may have had another history.
#include "chess/movegen.h"
#include "mcts/search/evaluation.h"
#include "os/clock.h"

int64_t root_visits(const Search *search) {
    const Node *root = root_node(search);
    int64_t visits = 1;
    for (int i = 0; i < root->edge_count; i++)
        visits += search->view.allowed[i] ? graph_edges(search->graph, root)[i].visits : 0;
    return visits;
}

// The monitor must be held.
static void admit_timekeeper(Search *search) {
    search->access = GRAPH_READABLE;
    monitor_wake_all(&search->monitor);
}

// The monitor must be held.
static void consult_tables(Search *search) {
    const Node *root = root_node(search);
    RootView *view = &search->view;
    MoveList moves = {.count = root->move_count};
    for (int i = 0; i < moves.count; i++)
        moves.moves[i] = graph_edges(search->graph, root)[i].move;
    view->tables = tablebase_judge(&search->game, &moves, search->params.hurries_in_tables, view->verdicts);
    if (view->tables == TABLES_SILENT) {
        memset(view->verdicts, 0, sizeof view->verdicts);
        return;
    }
    search->tally.table_hits += moves.count;
    view->best_rank = INT32_MIN;
    for (int i = 0; i < moves.count; i++) {
        TableVerdict *verdict = &view->verdicts[i];
        game_push(&search->line, moves.moves[i]);
        if (game_last(&search->line)->repetitions >= 2)
            *verdict = (TableVerdict){0};
        game_pop(&search->line);
        if (search->limits.root_moves.count) // The user has chosen what to search.
            verdict->rank = 0;
        view->best_rank = view->allowed[i] ? MAX(view->best_rank, verdict->rank) : view->best_rank;
    }
}

// The monitor must be held.
static void find_claims(Search *search) {
    const Node *root = root_node(search);
    RootView *view = &search->view;
    view->has_claims = game_position(&search->game)->clock >= FIFTY_MOVE_PLIES;
    for (int i = 0; view->has_claims && i < root->move_count; i++) {
        game_push(&search->line, graph_edges(search->graph, root)[i].move);
        const Position *after = game_position(&search->line);
        view->claimable[i] = after->clock && has_legal_move(after);
        game_pop(&search->line);
    }
}

// All the root's moves get an edge, since noise and `searchmoves` break the order of the priors.
static void open_root(Search *search) {
    Node *root = root_node(search);
    const MoveList *wanted = &search->limits.root_moves;
    LazyMoves moves = {.list = search->legal_moves};
    graph_open_edges(search->graph, root, root->move_count, &moves);
    monitor_enter(&search->monitor);
    for (int i = 0; i < root->move_count; i++) {
        Edge *edge = &graph_edges(search->graph, root)[i];
        refresh_root_edge(search, edge);
        search->view.priors[i] = prior_value(edge->prior);
        search->view.allowed[i] = !wanted->count || move_list_find(wanted, edge->move) >= 0;
    }
    find_claims(search);
    consult_tables(search);
    if (!plays_by_policy(search)) // The stored priors may be those of another history.
        admit_timekeeper(search);
    monitor_leave(&search->monitor);
}

static void add_noise(Search *search, float *priors, int count) {
    const SearchParams *params = &search->params;
    if (params->noise_share <= 0 || params->noise_alpha <= 0)
        return;
    double samples[MAX_MOVES];
    double total = 0;
    for (int i = 0; i < count; i++) {
        samples[i] = random_gamma(&search->random, params->noise_alpha);
        total += samples[i];
    }
    for (int i = 0; i < count && total > 0; i++)
        priors[i] += params->noise_share * ((float)(samples[i] / total) - priors[i]);
}

// `priors` is in the order of the legal moves.
static void adopt_evaluation(Search *search, Score own, float *priors, bool is_new) {
    Node *root = root_node(search);
    monitor_enter(&search->monitor);
    add_noise(search, priors, root->move_count);
    spin_lock(&root->lock);
    root->own = own;
    for (int i = 0; i < root->move_count; i++)
        search->view.priors[i] =
            priors[move_list_find(&search->legal_moves, graph_edges(search->graph, root)[i].move)];
    const int64_t reused = is_new ? 0 : root_visits(search);
    spin_unlock(&root->lock);

    // Edges count their visits in 32 bits.
    const int64_t visits_left = (int64_t)4e9 - reused;
    const int64_t wanted = search->limits.nodes - (search->params.nodes_as_playouts ? 0 : reused);
    search->playout_limit = search->limits.nodes ? MIN(wanted, visits_left) : visits_left;
    if (search->limits.playouts)
        search->playout_limit = MIN(search->playout_limit, search->limits.playouts);
    search->allowance = search->playout_limit - is_new;
    search->first_result_time = clock_ms();
    search->tally.playouts = search->tally.depth_sum = is_new;
    search->tally.evaluations = search->tally.seldepth = 1;
    admit_timekeeper(search);
    monitor_leave(&search->monitor);
}

// Nothing of a file is believed once it has wrong moves for the root.
static NodeId find_root(Search *search, NodeKey *key) {
    const NodeId id = graph_follow(search->graph, 0, key);
    Node *node = graph_node(search->graph, id);
    if (!id || !node_has_evaluation(node) ||
        node_is_playable(node, graph_edges(search->graph, node), &(LazyMoves){.list = search->legal_moves}))
        return id;
    notify(search->listener.notifier,
           "WARNING: the loaded graph has wrong moves for this position, and is dropped");
    graph_clear(search->graph);
    *key = node_key(&search->game);
    return 0;
}

void root_request(Search *search, Lane *lane) {
    Graph *graph = search->graph;
    NodeKey key = node_key(&search->game);
    search->root = find_root(search, &key);
    while (!graph_has_room(graph))
        search->root = graph_collect(graph, search->root);
    if (!search->root)
        search->root = graph_add(graph, key, search->legal_moves.count);
    if (root_node(search)->state == NODE_READY)
        open_root(search);
    lane_add(lane, &search->game, &search->legal_moves, search->params.history_fill);
}

void root_adopt(Search *search, const EvalResult *result) {
    Node *root = root_node(search);
    const bool is_new = root->state != NODE_READY;
    const Position *position = game_position(&search->game);
    float priors[MAX_MOVES];
    const Score own = score_from_net(search, position, result, root->move_count, priors);
    if (is_new) {
        node_set_evaluation(root, own, search->legal_moves.moves, priors);
        open_root(search);
    }
    adopt_evaluation(search, own, priors, is_new);
}
