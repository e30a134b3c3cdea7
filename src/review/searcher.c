#include "review/searcher.h"

#include <stdlib.h>

#include "engine/analysis.h"
#include "os/clock.h"

enum {
    TICK_MS = 100,
    LEAST_VISITS = 8,
    USUAL_PLIES = 7, // Of a line that is shown. Further on, its moves have had few visits.
};

// One search that is running.
typedef struct Watch {
    Searcher *searcher;
    Search *search;
    _Atomic double due;
    Analysis *analysis; // The timekeeper sets these two.
    bool is_in_tables;
} Watch;

static bool must_stop(const Searcher *searcher) {
    return searcher->stop && *searcher->stop;
}

static void tick(void *context) {
    Watch *watch = context;
    watch->searcher->tick(watch->searcher->context);
    if (must_stop(watch->searcher))
        search_stop(watch->search);
    watch->due = clock_ms() + TICK_MS;
}

static void take_answer(void *context, const SearchReport *report, AnswerKind kind) {
    Watch *watch = context;
    if (kind == ANSWER_SEARCHED) {
        watch->analysis = analysis_of_report(report);
        watch->is_in_tables = report->is_in_tables;
    }
}

static Alternative best_alternative(const Analysis *analysis, bool is_in_tables) {
    // A search of chosen moves does not rank them by the tables.
    const MoveAnalysis *best = analysis->moves;
    for (int i = 1; is_in_tables && i < analysis->move_count; i++)
        if (analysis->moves[i].score.wl > best->score.wl)
            best = &analysis->moves[i];
    Alternative alternative = {{CLAMP(best->score.wl, -1, 1), best->score.d, best->mate},
                               .length = MIN(best->pv_length, best->mate ? MAX_SHOWN_PLIES : USUAL_PLIES)};
    memcpy(alternative.moves, best->pv, (size_t)alternative.length * sizeof(Move));
    return alternative;
}

static bool run_search(Searcher *searcher, const Game *game, const SearchLimits *limits, Finding *finding,
                       Error *error) {
    Watch watch = {.searcher = searcher, .due = clock_ms() + TICK_MS};
    const SearchListener listener = {
        .answer = take_answer, .notifier = searcher->notifier, .context = &watch};
    watch.search = search_start(game, &searcher->params, limits, listener, error);
    if (!watch.search)
        return false;
    bool ok = search_run(watch.search, &searcher->graph, searcher->backend,
                         (ExclusiveTask){&watch.due, tick, &watch}, error);
    if (!ok)
        search_fail(watch.search);
    search_await_answer(watch.search);
    search_release(watch.search); // This thread is both of its owners.
    search_release(watch.search);
    ok = ok && (!must_stop(searcher) || error_stopped(error, "the review"));
    ok = ok && (watch.analysis || FAIL(error, "out of memory for a search's result"));
    if (ok)
        *finding = (Finding){best_alternative(watch.analysis, watch.is_in_tables), watch.analysis->nodes};
    free(watch.analysis);
    return ok;
}

bool searcher_weigh(Searcher *searcher, const Game *game, const MoveList *moves, Effort effort,
                    Finding *finding, Error *error) {
    SearchLimits limits = {.time = {.target = CLOCK_NEVER, .latest = CLOCK_NEVER}, .root_moves = *moves};
    searcher->tick(searcher->context);
    if (!effort.visits) {
        limits.time.target = effort.milliseconds;
        if (!run_search(searcher, game, &limits, finding, error))
            return false;
        if (finding->visits >= LEAST_VISITS)
            return true;
        limits.time.target = CLOCK_NEVER;
    }
    limits.nodes = MAX(effort.visits, LEAST_VISITS);
    return run_search(searcher, game, &limits, finding, error);
}

// NULL if the graph has no evaluation of the game's last position.
static Node *node_of(const Graph *graph, const Game *game, NodeId *id) {
    NodeKey key = node_key(game);
    *id = graph_follow(graph, 0, &key);
    return *id && graph_node(graph, *id)->state == NODE_READY ? graph_node(graph, *id) : NULL;
}

void searcher_record_move(Searcher *searcher, const Game *game, Move played, bool was_best) {
    Graph *graph = &searcher->graph;
    const Game before = {.entries = game->entries, .count = game->count - 1};
    NodeId id = 0;
    Node *node = node_of(graph, &before, &id);
    if (!node)
        return;
    // The nodes below keep their visits, so an edge that a later search wants again catches up at no cost.
    Edge *edges = graph_edges(graph, node);
    for (Edge *edge = edges; edge < edges + node->edge_count; edge++)
        if ((was_best || edge->move == played) && !is_proven(edge_bounds(edge)))
            edge->visits = 0;
    // Where the players have gone on in a game that was drawn, what came after says nothing of the move.
    const Node *child = game_is_drawn_by_rule(game) ? NULL : node_of(graph, game, &id);
    for (Edge *edge = edges; child && edge < edges + node->edge_count; edge++) {
        if (edge->move != played)
            continue;
        const Summary summary =
            node_summarize(child, graph_edges(graph, child), searcher->params.sticky_endgames);
        edge->visits = was_best ? summary.visits : 1;
        graph_link(graph, edge, id);
        edge_absorb(node, edge, &summary, game_position(game)->clock, 0);
    }
}
