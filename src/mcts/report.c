// Reads the graph into a report: the root's moves in order of merit, and their principal variations.
#include <stdlib.h>

#include "mcts/state.h"
#include "os/clock.h"

typedef struct Merit {
    int proof; // 2 for a mate, 1 for a win by the tables, and the negatives for losses.
    float plies, q, prior;
    uint32_t visits;
} Merit;

// Negative if `a` is the better move: the shortest win first, the longest loss last, and between them by
// visits.
static int compare_merit(Merit a, Merit b) {
    if (a.proof != b.proof)
        return b.proof - a.proof;
    if (a.proof && a.plies != b.plies)
        return a.plies < b.plies ? -a.proof : a.proof;
    if (a.visits != b.visits)
        return a.visits > b.visits ? -1 : 1;
    if (a.q != b.q)
        return a.q > b.q ? -1 : 1;
    return (a.prior < b.prior) - (a.prior > b.prior);
}

static Merit merit_of(Bounds bounds, Score score, uint32_t visits, float q, float prior) {
    return (Merit){is_proven(bounds) ? bounds.lower * (bounds.by_table ? 1 : 2) : 0, score.m, q, prior,
                   visits};
}

static Merit edge_merit(const Node *node, const Edge *edges, int index) {
    const Edge *edge = &edges[index];
    return merit_of(edge_bounds(edge), edge->score, edge->visits, edge->score.wl, node_prior(node, index));
}

// The best move of a node, and where its edge leads. NO_MOVE if the node has no visited move.
static Move best_continuation(const Graph *graph, NodeId id, NodeId *child) {
    Node *node = graph_node(graph, id);
    Move move = NO_MOVE;
    spin_lock(&node->lock);
    const Edge *edges = graph_edges(graph, node);
    int best = 0;
    for (int i = 1; i < node->edge_count; i++)
        if (compare_merit(edge_merit(node, edges, i), edge_merit(node, edges, best)) < 0)
            best = i;
    if (node->edge_count && edges[best].visits) {
        move = node->moves[best].move;
        *child = edges[best].child;
    }
    spin_unlock(&node->lock);
    return move;
}

static NodeId child_of_root(const Search *search, Move move) {
    Node *root = root_node(search);
    NodeId child = 0;
    spin_lock(&root->lock);
    for (int i = 0; i < root->edge_count; i++)
        if (root->moves[i].move == move)
            child = graph_edges(search->graph, root)[i].child;
    spin_unlock(&root->lock);
    return child;
}

static void trace_pv(Search *search, MoveReport *entry) {
    Game *line = &search->line;
    NodeId id = child_of_root(search, entry->move);
    entry->pv_length = 0;
    for (Move move = entry->move; move != NO_MOVE && entry->pv_length < MAX_PV_LENGTH;) {
        entry->pv[entry->pv_length++] = move;
        game_push(line, move);
        id = entry->visits && !game_is_drawn_by_rule(line) ? graph_follow(search->graph, id, node_key(line))
                                                           : 0;
        move = id ? best_continuation(search->graph, id, &id) : NO_MOVE;
    }
    line->count = search->game.count;
}

static void read_own_value(const Graph *graph, const Edge *edge, MoveReport *entry) {
    entry->has_own_wl = is_proven(entry->bounds);
    entry->own_wl = entry->score.wl;
    if (edge->child && !entry->has_own_wl) {
        Node *child = graph_node(graph, edge->child);
        spin_lock(&child->lock);
        entry->has_own_wl = true;
        entry->own_wl = -child->own.wl;
        spin_unlock(&child->lock);
    }
}

// The root is copied, so that no two nodes are ever locked at once.
static void read_root(const Search *search, SearchReport *report, Edge *edges) {
    Node *node = root_node(search);
    spin_lock(&node->lock);
    const Selector selector = selector_for(&search->params, search->graph, node, &search->view,
                                           report->position.side, search->traits.has_moves_left);
    const Score mean = selector.summary.score;
    report->nodes = root_visits(search);
    report->root = (MoveReport){.visits = selector.summary.visits,
                                .score = mean,
                                .bounds = UNBOUNDED,
                                .prior = selector.visited_policy,
                                .q = mean.wl + selector.draw_score * mean.d,
                                .has_own_wl = true,
                                .own_wl = node->own.wl};
    report->move_count = 0;
    for (int i = 0; i < node->edge_count; i++) {
        const Edge *edge = &graph_edges(search->graph, node)[i];
        if (!search->view.allowed[i])
            continue;
        const MoveTerms terms = selector_terms(&selector, i, edge);
        const float u = terms.weight / (1 + (float)edge->visits + (float)edge->in_flight);
        report->root.in_flight += edge->in_flight;
        edges[report->move_count] = *edge;
        report->moves[report->move_count++] = (MoveReport){.move = node->moves[i].move,
                                                           .visits = edge->visits,
                                                           .in_flight = edge->in_flight,
                                                           .score = edge->visits ? edge->score : mean,
                                                           .bounds = edge_bounds(edge),
                                                           .prior = search->view.priors[i],
                                                           .verdict = search->view.verdicts[i],
                                                           .q = terms.q,
                                                           .u = u,
                                                           .claim = terms.q + terms.length_bonus + u,
                                                           .pv_length = 1,
                                                           .pv = {node->moves[i].move}};
    }
    spin_unlock(&node->lock);
}

static int compare_reports(const void *left, const void *right) {
    const MoveReport *a = left;
    const MoveReport *b = right;
    if (a->verdict.rank != b->verdict.rank)
        return b->verdict.rank - a->verdict.rank;
    const int order = compare_merit(merit_of(a->bounds, a->score, a->visits, a->q, a->prior),
                                    merit_of(b->bounds, b->score, b->visits, b->q, b->prior));
    return order ? order : a->move - b->move;
}

static void move_to_front(SearchReport *report, int index) {
    const MoveReport chosen = report->moves[index];
    memmove(report->moves + 1, report->moves, (size_t)index * sizeof chosen);
    report->moves[0] = chosen;
}

// A move that the net loves can get the most visits even though it is known to draw.
static void pass_over_needless_draw(SearchReport *report) {
    const MoveReport *first = report->moves;
    if (report->is_in_tables || !is_proven(first->bounds) || first->bounds.lower != OUTCOME_DRAW)
        return;
    for (int i = 1; i < report->move_count; i++) {
        if (report->moves[i].visits > 1 && report->moves[i].q > first->q + 0.1F) {
            move_to_front(report, i);
            return;
        }
    }
}

static void report_mate(const MateLine *mate, SearchReport *report) {
    for (int i = 0; i < report->move_count; i++)
        if (report->moves[i].move == mate->moves[0])
            move_to_front(report, i);
    const Summary proof = proven_summary(OUTCOME_WIN, (float)(mate->length - 1), false);
    report->moves[0].score = proof.score;
    report->moves[0].bounds = proof.bounds;
    report->moves[0].pv_length = mate->length;
    memcpy(report->moves[0].pv, mate->moves, sizeof mate->moves);
}

void report_build(Search *search, SearchReport *report) {
    const Tally *tally = &search->tally;
    report->position = *game_position(&search->game);
    report->traits = search->traits;
    report->contempt = search->contempt;
    report->depth = mean_depth(tally);
    report->seldepth = MAX(tally->seldepth, 1);
    report->playouts = tally->playouts;
    report->evaluations = tally->evaluations;
    report->working_ms = tally->evaluations ? clock_ms() - search->first_result_time : 0;
    report->table_hits = tally->table_hits;
    report->is_in_tables = search->view.tables != TABLES_SILENT;
    report->fullness = graph_fullness(search->graph);

    Edge edges[MAX_MOVES];
    read_root(search, report, edges);
    for (int i = 0; i < report->move_count; i++)
        read_own_value(search->graph, &edges[i], &report->moves[i]);
    qsort(report->moves, (size_t)report->move_count, sizeof *report->moves, compare_reports);
    pass_over_needless_draw(report);
    report->line_count = MIN(search->params.multi_pv, report->move_count);
    if (search->mate.length)
        report_mate(&search->mate, report);
    for (int i = search->mate.length > 0; i < report->line_count; i++)
        trace_pv(search, &report->moves[i]);
}

void report_promote(Search *search, SearchReport *report, int index) {
    move_to_front(report, index);
    if (index >= report->line_count && search->access == GRAPH_READABLE)
        trace_pv(search, &report->moves[0]);
}
