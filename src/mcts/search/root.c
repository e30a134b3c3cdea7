#include "mcts/search/root.h"

#include "chess/movegen.h"
#include "mcts/search/evaluation.h"
#include "mcts/search/graph_access.h"
#include "mcts/search/refresh.h"

// Lets the timekeeper read the graph. The reading's monitor must be held.
static void admit_timekeeper(Search *search) {
    search->reading.access = GRAPH_READABLE;
    monitor_enter(&search->progress.monitor);
    search->progress.has_root = true;
    monitor_wake_all(&search->progress.monitor);
    monitor_leave(&search->progress.monitor);
}

// Ranks the root's moves by the tablebases, if they have the position. The reading's monitor must be held.
static void consult_tables(Search *search) {
    const Node *root = root_node(search);
    RootView *view = &search->view;
    MoveList moves = {.count = root->move_count};
    for (int i = 0; i < moves.count; i++)
        moves.moves[i] = root_edges(search)[i].move;
    view->tables = tablebase_judge(search->work.graph->tables, &search->setup.game, &moves,
                                   search->setup.params.hurries_in_tables, view->verdicts);
    if (view->tables == TABLES_SILENT) {
        memset(view->verdicts, 0, sizeof view->verdicts);
        return;
    }
    monitor_enter(&search->progress.monitor);
    search->progress.tally.table_hits += moves.count;
    monitor_leave(&search->progress.monitor);
    view->best_rank = INT32_MIN;
    for (int i = 0; i < moves.count; i++) {
        TableVerdict *verdict = &view->verdicts[i];
        game_push(&search->reading.line, moves.moves[i]);
        if (game_last(&search->reading.line)->repetitions >= 2) // A draw, whatever the tables say.
            *verdict = (TableVerdict){0};
        game_pop(&search->reading.line);
        if (search->setup.limits.root_moves.count) // The user has chosen what to search.
            verdict->rank = 0;
        if (view->allowed[i])
            view->best_rank = MAX(view->best_rank, verdict->rank);
    }
}

// Marks the moves after which a draw can be claimed by the 50-move rule. The reading's monitor must be held.
static void find_claims(Search *search) {
    const Node *root = root_node(search);
    RootView *view = &search->view;
    view->has_claims = game_position(&search->setup.game)->clock >= FIFTY_MOVE_PLIES;
    for (int i = 0; view->has_claims && i < root->move_count; i++) {
        game_push(&search->reading.line, root_edges(search)[i].move);
        const Position *after = game_position(&search->reading.line);
        view->claimable[i] = after->clock && has_legal_move(after);
        game_pop(&search->reading.line);
    }
}

// Gives every move of the root an edge, and fills in the RootView. Other nodes open their edges one by one,
// by falling prior, but noise and `searchmoves` break that order.
static void open_root(Search *search) {
    Node *root = root_node(search);
    const MoveList *wanted = &search->setup.limits.root_moves;
    LazyMoves moves = {.list = search->setup.legal_moves};
    graph_open_edges(search->work.graph, root, root->move_count, &moves);
    monitor_enter(&search->reading.monitor);
    for (int i = 0; i < root->move_count; i++) {
        Edge *edge = &root_edges(search)[i];
        refresh_root_edge(search, edge);
        search->view.priors[i] = prior_value(edge->prior);
        search->view.allowed[i] = !wanted->count || move_list_find(wanted, edge->move) >= 0;
    }
    find_claims(search);
    consult_tables(search);
    // An answer by policy must wait for the new priors: the stored ones may be those of another history.
    if (!plays_by_policy(search))
        admit_timekeeper(search);
    monitor_leave(&search->reading.monitor);
}

// Dirichlet noise, as in AlphaZero.
static void add_noise(Search *search, float *priors, int count) {
    const SearchParams *params = &search->setup.params;
    if (params->noise_share <= 0 || params->noise_alpha <= 0)
        return;
    double samples[MAX_MOVES];
    double total = 0;
    for (int i = 0; i < count; i++) {
        samples[i] = random_gamma(&search->reading.random, params->noise_alpha);
        total += samples[i];
    }
    for (int i = 0; i < count && total > 0; i++)
        priors[i] += params->noise_share * ((float)(samples[i] / total) - priors[i]);
}

// The playouts that the limits leave for this search, given the root's visits from earlier ones.
static int64_t playout_limit(const Search *search, int64_t reused) {
    const SearchSetup *setup = &search->setup;
    // Edges count their visits in 32 bits, and a stepped search never halves them.
    int64_t limit = has_timekeeper(search) ? INT64_MAX / 2 : (int64_t)4e9 - reused;
    if (setup->limits.nodes)
        limit = MIN(limit, setup->limits.nodes - (setup->params.nodes_as_playouts ? 0 : reused));
    if (setup->limits.playouts)
        limit = MIN(limit, setup->limits.playouts);
    return limit;
}

// `priors` is in the order of the legal moves. The evaluation of a new root counts as the first playout.
static void adopt_evaluation(Search *search, Score own, float *priors, bool is_new) {
    SearchProgress *progress = &search->progress;
    Node *root = root_node(search);
    monitor_enter(&search->reading.monitor);
    add_noise(search, priors, root->move_count);
    spin_lock(&root->lock);
    root->own = own;
    for (int i = 0; i < root->move_count; i++)
        search->view.priors[i] =
            priors[move_list_find(&search->setup.legal_moves, root_edges(search)[i].move)];
    const int64_t reused = is_new ? 0 : root_visits(search);
    spin_unlock(&root->lock);

    monitor_enter(&progress->monitor);
    progress->playout_limit = playout_limit(search, reused);
    search->signals.unclaimed_visits = progress->playout_limit - is_new;
    progress->clock.first_result_time = search_clock_now(&progress->clock);
    progress->tally.playouts = progress->tally.depth_sum = is_new;
    progress->tally.evaluations = progress->tally.seldepth = 1;
    monitor_leave(&progress->monitor);
    admit_timekeeper(search);
    monitor_leave(&search->reading.monitor);
}

// The root's node, or 0. If a loaded file has wrong moves for it, nothing else in that file is believed
// either.
static NodeId find_root(Search *search, NodeKey *key) {
    const NodeId id = graph_follow(search->work.graph, 0, key);
    Node *node = graph_node(search->work.graph, id);
    if (!id || !node_has_evaluation(node) ||
        node_is_playable(node, graph_edges(search->work.graph, node),
                         &(LazyMoves){.list = search->setup.legal_moves}))
        return id;
    notify(search->setup.listener.notifier,
           "WARNING: the loaded graph has wrong moves for this position, and is dropped");
    graph_clear(search->work.graph);
    *key = node_key(&search->setup.game);
    return 0;
}

void root_request(Search *search, Lane *lane) {
    Graph *graph = search->work.graph;
    NodeKey key = node_key(&search->setup.game);
    search->work.root = find_root(search, &key);
    while (!graph_has_room(graph))
        collect_region(search);
    if (!search->work.root)
        search->work.root = graph_add(graph, key, search->setup.legal_moves.count);
    if (root_node(search)->state == NODE_READY)
        open_root(search);
    lane_add(lane, &search->setup.game, &search->setup.legal_moves, search->setup.params.history_fill);
}

void root_adopt(Search *search, const EvalResult *result) {
    Node *root = root_node(search);
    const bool is_new = root->state != NODE_READY;
    const Position *position = game_position(&search->setup.game);
    float priors[MAX_MOVES];
    const Score own = score_from_net(search, position, result, root->move_count, priors);
    if (is_new) {
        node_set_evaluation(root, own, search->setup.legal_moves.moves, priors);
        open_root(search);
    }
    adopt_evaluation(search, own, priors, is_new);
}
