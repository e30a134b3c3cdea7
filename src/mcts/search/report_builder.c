#include "mcts/search/report_builder.h"

#include "chess/progress.h"
#include "mcts/search/pv.h"
#include "mcts/search/ranking.h"
#include "mcts/search/select.h"
#include "mcts/search/temperature.h"

// What the net itself makes of the position after the move, for VerboseMoveStats.
static void read_own_value(const Graph *graph, const Edge *edge, MoveReport *entry) {
    entry->has_own_wl = is_proven(entry->bounds);
    entry->own_wl = entry->score.wl;
    if (graph_child(graph, edge) && !entry->has_own_wl) {
        Node *child = graph_node(graph, edge->child);
        spin_lock(&child->lock);
        entry->has_own_wl = true;
        entry->own_wl = -child->own.wl;
        spin_unlock(&child->lock);
    }
}

// Turns all but that share of a move's wins and losses into draws.
static void discount(MoveReport *entry, float share) {
    entry->score.wl *= share;
    entry->score.d = 1 - share * (1 - entry->score.d);
    entry->q *= share;
    entry->own_wl *= share;
}

// In the graph, FinishEndgames calls every mating ending won, since only then does it steer towards the mate.
// This lowers the scores that are shown to allow for the 50-move rule, and for a capture that the search has
// yet to try.
static void correct_rules_of_thumb(SearchReport *report) {
    Color winner = WHITE;
    float in_time = 1;
    if (is_mating_ending(&report->position, &winner)) {
        in_time = chance_to_mate_in_time(&report->position, winner);
        discount(&report->root, in_time);
    }
    for (MoveReport *entry = report->moves; entry < report->moves + report->move_count; entry++) {
        Position after;
        position_play(&report->position, entry->move, &after);
        if (is_proven(entry->bounds))
            continue;
        if (is_mating_ending(&after, &winner) && loses_needed_man(&after, winner))
            discount(entry, 0);
        else if (after.clock && in_time < 1)
            discount(entry, in_time);
    }
}

// Fills in the root's moves, and copies their edges to `edges`. The caller reads the children from those
// copies, after the root's lock is released, so that no two nodes are ever locked at once.
static void read_root(const Search *search, SearchReport *report, Edge *edges) {
    Node *node = root_node(search);
    spin_lock(&node->lock);
    const Selector selector = selector_for(&search->setup.params, search->work.graph, node, &search->view,
                                           &report->position, search->work.traits.has_moves_left);
    const Score mean = selector.summary.score;
    report->nodes = root_visits(search) + search->work.halved_visits;
    report->root = (MoveReport){.visits = selector.summary.visits,
                                .score = mean,
                                .bounds = UNBOUNDED,
                                .prior = selector.visited_policy,
                                .q = mean.wl + selector.draw_score * mean.d,
                                .has_own_wl = true,
                                .own_wl = node->own.wl};
    report->move_count = 0;
    for (int i = 0; i < node->edge_count; i++) {
        const Edge *edge = &graph_edges(search->work.graph, node)[i];
        if (!search->view.allowed[i])
            continue;
        const MoveTerms terms = selector_terms(&selector, i, edge);
        const float u = terms.weight / (1 + (float)edge->visits + (float)edge->in_flight);
        report->root.in_flight += edge->in_flight;
        edges[report->move_count] = *edge;
        report->moves[report->move_count++] = (MoveReport){.move = edge->move,
                                                           .visits = edge->visits,
                                                           .in_flight = edge->in_flight,
                                                           .score = edge->visits ? root_score(edge) : mean,
                                                           .bounds = root_bounds(&search->view, i, edge),
                                                           .is_claimable = search->view.claimable[i],
                                                           .prior = search->view.priors[i],
                                                           .verdict = search->view.verdicts[i],
                                                           .q = terms.q,
                                                           .u = u,
                                                           .puct = terms.q + terms.length_bonus + u,
                                                           .pv_length = 1,
                                                           .pv = {edge->move}};
    }
    spin_unlock(&node->lock);
}

// The mate solver's line replaces the graph's first one.
static void report_mate(const MateLine *mate, SearchReport *report) {
    for (int i = 0; i < report->move_count; i++)
        if (report->moves[i].move == mate->moves[0])
            report_promote(report, i);
    const Summary proof = proven_summary(OUTCOME_WIN, (float)(mate->length - 1), false);
    report->moves[0].score = proof.score;
    report->moves[0].bounds = proof.bounds;
    report->moves[0].pv_length = mate->length;
    memcpy(report->moves[0].pv, mate->moves, sizeof mate->moves);
}

static void read_progress(Search *search, SearchReport *report) {
    const Tally *tally = &search->progress.tally;
    monitor_enter(&search->progress.monitor);
    report->depth = (int)MAX(tally->depth_sum / MAX(tally->playouts, 1), 1);
    report->seldepth = MAX(tally->seldepth, 1);
    report->playouts = tally->playouts;
    report->evaluations = tally->evaluations;
    const SearchClock *clock = &search->progress.clock;
    report->working_ms = tally->evaluations ? search_clock_now(clock) - clock->first_result_time : 0;
    report->table_hits = tally->table_hits;
    monitor_leave(&search->progress.monitor);
}

void report_build(Search *search, SearchReport *report) {
    read_progress(search, report);
    report->position = *game_position(&search->setup.game);
    report->traits = search->work.traits;
    report->contempt = search->setup.contempt;
    report->is_in_tables = search->view.tables != TABLES_SILENT;
    report->is_by_policy = plays_by_policy(search);
    report->fullness = graph_fullness(search->work.graph);

    Edge edges[MAX_MOVES];
    read_root(search, report, edges);
    for (int i = 0; i < report->move_count; i++)
        read_own_value(search->work.graph, &edges[i], &report->moves[i]);
    rank_moves(report, &search->setup.params);
    if (search->setup.params.finishes_endgames)
        correct_rules_of_thumb(report);
    report->line_count = MIN(search->setup.params.multi_pv, report->move_count);
    if (search->progress.solver.mate.length)
        report_mate(&search->progress.solver.mate, report);
    // With a temperature any move may be played, and its PV gives the move to ponder on.
    const TemperatureParams *temperature = &search->setup.params.temperature;
    const bool may_sample = temperature->initial > 0 || temperature->endgame > 0;
    const int traced =
        may_sample || search->setup.params.traces_all_lines ? report->move_count : report->line_count;
    for (int i = search->progress.solver.mate.length > 0; i < traced; i++)
        trace_pv(search, &report->moves[i]);
}

void report_choose_move(Search *search, SearchReport *report) {
    if (!search->progress.solver.mate.length)
        report_promote(report,
                       sample_move(report, &search->setup.params.temperature, &search->reading.random));
}
