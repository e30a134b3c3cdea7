// Reads the graph into a report: the root's moves in order of merit.
#include <stdlib.h>

#include "chess/progress.h"
#include "mcts/search/merit.h"
#include "mcts/search/state.h"
#include "os/clock.h"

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

// In the graph the rules of thumb call every mating ending won, since only then do they steer towards the
// mate. What is shown allows for the 50-move rule, and for a capture that the search has yet to try.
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

// The root is copied, so that no two nodes are ever locked at once.
static void read_root(const Search *search, SearchReport *report, Edge *edges) {
    Node *node = root_node(search);
    spin_lock(&node->lock);
    const Selector selector = selector_for(&search->params, search->graph, node, &search->view,
                                           &report->position, search->traits.has_moves_left);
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
                                                           .claim = terms.q + terms.length_bonus + u,
                                                           .pv_length = 1,
                                                           .pv = {edge->move}};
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

static int compare_priors(const void *left, const void *right) {
    const MoveReport *a = left;
    const MoveReport *b = right;
    if (a->verdict.rank != b->verdict.rank)
        return b->verdict.rank - a->verdict.rank;
    if (a->prior != b->prior)
        return a->prior > b->prior ? -1 : 1;
    return a->move - b->move;
}

void report_promote(SearchReport *report, int index) {
    const MoveReport chosen = report->moves[index];
    memmove(report->moves + 1, report->moves, (size_t)index * sizeof chosen);
    report->moves[0] = chosen;
}

// A move that the net loves can get the most visits even though it is known to draw.
static void pass_over_needless_draw(SearchReport *report) {
    const MoveReport *first = report->moves;
    const bool draws =
        first->is_claimable || (is_proven(first->bounds) && first->bounds.lower == OUTCOME_DRAW);
    if (report->is_in_tables || !draws)
        return;
    for (int i = 1; i < report->move_count; i++) {
        const MoveReport *move = &report->moves[i];
        if (move->visits > 1 && !move->is_claimable && move->q > first->q + 0.1F) {
            report_promote(report, i);
            return;
        }
    }
}

// Q with the moves-left term, less what chance may have added to it.
static float assured_q(const MoveReport *move) {
    const float caution = 0.3F;
    return move->claim - move->u - (is_proven(move->bounds) ? 0 : caution / sqrtf((float)move->visits));
}

// Visits lag behind: a move that has just been found better needs many to overtake the old favourite.
static void choose_by_value(SearchReport *report, const SearchParams *params) {
    const MoveReport *moves = report->moves;
    if (params->choice_share >= 1 || moves[0].bounds.lower == OUTCOME_WIN)
        return;
    const float least = fmaxf(params->choice_share * (float)moves[0].visits, 2);
    // Only the lines that are shown get their promised share, so no other may take the place of one.
    const bool has_shares = params->multi_pv > 1 && params->multi_pv_share > 0;
    int best = 0;
    for (int i = 1; i < MIN(report->move_count, has_shares ? params->multi_pv : MAX_MOVES); i++)
        if ((float)moves[i].visits >= least && moves[i].verdict.rank == moves[0].verdict.rank &&
            moves[i].bounds.upper != OUTCOME_LOSS && assured_q(&moves[i]) > assured_q(&moves[best]))
            best = i;
    report_promote(report, best);
}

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
    report->is_by_policy = plays_by_policy(search);
    report->fullness = graph_fullness(search->graph);

    Edge edges[MAX_MOVES];
    read_root(search, report, edges);
    for (int i = 0; i < report->move_count; i++)
        read_own_value(search->graph, &edges[i], &report->moves[i]);
    qsort(report->moves, (size_t)report->move_count, sizeof *report->moves,
          report->is_by_policy ? compare_priors : compare_reports);
    if (!report->is_by_policy) {
        choose_by_value(report, &search->params);
        pass_over_needless_draw(report);
    }
    if (search->params.finishes_endgames)
        correct_rules_of_thumb(report);
    report->line_count = MIN(search->params.multi_pv, report->move_count);
    if (search->mate.length)
        report_mate(&search->mate, report);
    // With a temperature any move may be played, and its PV gives the move to ponder on.
    const TemperatureParams *temperature = &search->params.temperature;
    const int traced =
        temperature->initial > 0 || temperature->endgame > 0 ? report->move_count : report->line_count;
    for (int i = search->mate.length > 0; i < traced; i++)
        trace_pv(search, &report->moves[i]);
}
