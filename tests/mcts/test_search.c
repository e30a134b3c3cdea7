// Whole searches on the random backend, with the graph's invariants checked after each.
#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "chess/movegen.h"
#include "chess/notation.h"
#include "mcts/search/search.h"
#include "options/options.h"
#include "unit.h"

typedef struct Rig {
    Settings settings;
    Graph graph;
    Backend *backend;
    SearchReport report;
} Rig;

static Rig *rig_open_on(BackendChoice choice, int megabytes, int threads) {
    static Rig rig;
    Error error;
    settings_init(&rig.settings);
    rig.settings.search.threads = threads;
    rig.settings.search.seed = 1;
    rig.backend = backend_open(&choice, (Notifier){0}, &error);
    assert_true(rig.backend && graph_reserve(&rig.graph, megabytes, &error));
    return &rig;
}

static Rig *rig_open(int megabytes, int threads) {
    return rig_open_on((BackendChoice){.name = "random"}, megabytes, threads);
}

static void rig_close(Rig *rig) {
    backend_close(rig->backend);
    graph_release(&rig->graph);
}

static void keep_answer(void *context, const SearchReport *report, AnswerKind kind) {
    ((Rig *)context)->report = kind == ANSWER_SEARCHED ? *report : (SearchReport){0};
}

static void check_node(const Graph *graph, const Node *node) {
    assert_false(node->lock);
    assert_int_not_equal(node->state, NODE_PENDING);
    assert_true(node->edge_count <= node->move_count && node->edges < graph->capacity);
    if (node->edges)
        assert_ptr_equal(graph_node(graph, graph_block(graph, node->edges)->owner), node);
    for (int i = 0; i < node->edge_count; i++) {
        const Edge *edge = &graph_edges(graph, node)[i];
        assert_int_equal(edge->in_flight, 0);
        assert_true(edge->prior >= (i + 1 < node->edge_count ? edge[1].prior : node->next_prior));
        assert_true(edge->lower <= edge->upper && fabsf(edge->score.wl) + edge->score.d <= 1.001F);
        if (graph_child(graph, edge)) {
            const Node *child = graph_node(graph, edge->child);
            assert_int_equal(graph_find(graph, (NodeKey){child->hash, child->check, child->bucket, 0}),
                             edge->child);
        }
    }
}

// Returns the number of nodes.
static int64_t check_graph(const Graph *graph) {
    int64_t nodes = 0;
    for (uint32_t bucket = 0; bucket < graph->bucket_count; bucket++)
        for (NodeId id = graph->buckets[bucket]; id; id = graph_node(graph, id)->next, nodes++)
            check_node(graph, graph_node(graph, id));
    return nodes;
}

static const SearchReport *search(Rig *rig, const char *position, int nodes) {
    Game game = game_of(position);
    Error error;
    const SearchLimits limits = {.time = {.target = INFINITY, .latest = INFINITY}, .nodes = nodes};
    Search *running = search_start(&game, &rig->settings.search, &limits,
                                   (SearchListener){.answer = keep_answer, .context = rig}, &error);
    assert_true(running && search_run(running, &rig->graph, rig->backend, (ExclusiveTask){0}, &error));
    search_release(running);
    search_await_answer(running);
    search_release(running);
    game_free(&game);
    assert_true(check_graph(&rig->graph) > 0);
    return &rig->report;
}

static int64_t visits_of_moves(const SearchReport *report) {
    int64_t visits = 0;
    for (int i = 0; i < report->move_count; i++)
        visits += report->moves[i].visits;
    return visits;
}

TEST(threads_share_a_node_limit_exactly) {
    Rig *rig = rig_open(16, 4);
    const SearchReport *report = search(rig, "startpos", 20000);
    assert_int_equal(report->nodes, 20000);
    assert_int_equal(visits_of_moves(report), 19999);
    rig_close(rig);
}

TEST(threads_search_on_in_a_full_graph) {
    Rig *rig = rig_open(1, 3);
    const SearchReport *report = search(rig, "startpos", 60000);
    assert_int_equal(visits_of_moves(report), 59999);
    assert_true(report->evaluations > 4 * check_graph(&rig->graph));
    rig_close(rig);
}

TEST(threads_collect_under_batches_in_flight) {
    const BackendChoice devices[] = {
        {.name = "random", .options = "delay=1"},
        {.name = "simulated-gpu", .options = "batch_ms=0.1,position_ms=0,(backend=random)"},
    };
    for (int i = 0; i < COUNT_OF(devices); i++) {
        Rig *rig = rig_open_on(devices[i], 1, 3);
        rig->settings.search.batch_size = 32;
        assert_int_equal(visits_of_moves(search(rig, "startpos", 40000)), 39999);
        assert_true(rig->graph.collections > 10);
        rig_close(rig);
    }
}

// Multiplies the visits of every edge, as if the search had gone on that much longer.
static void age_graph(const Graph *graph, uint32_t factor) {
    for (uint32_t bucket = 0; bucket < graph->bucket_count; bucket++)
        for (NodeId id = graph->buckets[bucket]; id; id = graph_node(graph, id)->next)
            for (int i = 0; i < graph_node(graph, id)->edge_count; i++)
                graph_edges(graph, graph_node(graph, id))[i].visits *= factor;
}

TEST(threads_count_single_visits_where_the_counters_would_overflow) {
    Rig *rig = rig_open(16, 2);
    rig->settings.search.nodes_as_playouts = true;
    search(rig, "startpos", 1000);
    age_graph(&rig->graph, 4000000);
    const SearchReport *report = search(rig, "startpos", 20000);
    assert_int_equal(report->playouts, 20000);
    assert_in_range(visits_of_moves(report), INT32_MAX / 2, INT32_MAX);
    rig_close(rig);
}

TEST(transpositions_are_evaluated_once) {
    Rig *rig = rig_open(16, 1);
    const SearchReport *report = search(rig, "8/5k2/8/p1p1p1p1/P1P1P1P1/8/5K2/8 w - - 0 1", 20000);
    assert_true(report->evaluations < report->playouts / 2);
    assert_int_equal(report->evaluations, check_graph(&rig->graph));
    rig_close(rig);
}

TEST(visits_are_kept_for_the_next_move) {
    Rig *rig = rig_open(16, 1);
    rig->settings.search.root_fpu = (Fpu){FPU_ABSOLUTE, 1};
    search(rig, "startpos moves e2e4", 3000);
    search(rig, "startpos", 10);
    const SearchReport *report = search(rig, "startpos moves e2e4", 3100);
    assert_int_equal(report->nodes, 3100);
    assert_in_range(report->playouts, 1, 100);
    rig_close(rig);
}

TEST(mates_and_draws_are_proven) {
    Rig *rig = rig_open(16, 1);
    const MoveReport *best = search(rig, "k7/8/2K5/8/8/8/8/7R w - - 0 1", 200000)->moves;
    assert_true(mate_distance(best->bounds, best->score) >= 2);
    best = search(rig, "k7/8/8/8/8/8/6q1/7K w - - 0 1", 1000)->moves;
    assert_true(is_proven(best->bounds) && best->bounds.lower == OUTCOME_DRAW);
    rig_close(rig);
}

// Moves on and back in a graph that is always full, with settings that change. search() checks the graph.
TEST(threads_keep_the_graph_sound_through_random_analysis) {
    Rig *rig = rig_open(1, 1);
    Random random = {1};
    char position[1024] = "startpos moves";
    for (int step = 0; step < 120; step++) {
        SearchParams *params = &rig->settings.search;
        params->threads = 1 + (int)(random_next(&random) % 4);
        params->batch_size = 1 << random_next(&random) % 8;
        params->multi_pv = 1 + step % 3;
        params->multi_pv_share = 10 * (step % 2);
        params->out_of_order = random_next(&random) % 2;
        params->nodes_as_playouts = true;
        const SearchReport *report = search(rig, position, 1 << random_next(&random) % 12);
        const MoveReport *next = &report->moves[random_next(&random) % (uint64_t)MIN(report->move_count, 3)];
        if (random_unit(&random) > 0.3 && next->bounds.lower < OUTCOME_DRAW && next->visits)
            text_append(position, sizeof position, " %s", move_to_uci(next->move, false).text);
        else if (strlen(position) > strlen("startpos moves"))
            *strrchr(position, ' ') = '\0';
    }
    assert_true(rig->graph.collections > 10);
    rig_close(rig);
}

TEST(noise_stays_out_of_the_graph) {
    Rig *rig = rig_open(16, 1);
    const float clean = search(rig, "startpos", 1)->moves[0].prior;
    rig->settings.search.noise_share = 0.5F;
    assert_true(fabsf(search(rig, "startpos", 1)->moves[0].prior - clean) > 1e-3F);
    rig->settings.search.noise_share = 0;
    assert_float_equal(search(rig, "startpos", 1)->moves[0].prior, clean, 0);
    rig_close(rig);
}
