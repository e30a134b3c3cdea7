// The rules that end a search before its time does. Workers test them after each batch, so that a search
// on one thread ends at the same visit every time.
#include "mcts/search/state.h"
#include "os/clock.h"

enum {
    VISITS_PER_LINE = 4, // The n-th line of MultiPV gets its first visit once the root has n times as many.
    // Where `go mate` is the only limit: the playouts for choosing a move when there is no such mate, and
    // those after which it is given up.
    PLAYOUTS_WITHOUT_MATE = 1000,
    MOST_PLAYOUTS_FOR_MATE = 1000000,
};

// The allowed moves of the root, at a glance.
typedef struct Standing {
    uint32_t most_visits, second_visits; // Of the moves that are not proven to lose.
    int moves, unproven, not_lost, wins;
    int mates;         // Moves with a mate score, for either side.
    int shortest_mate; // In moves; 0 if none is proven.
    bool all_hopeless; // Every visited move is as good as lost.
    int scored;        // Moves with a visit that are not proven to lose.
    int next_line; // The likeliest move without a visit, if one of the lines that are shown has none; or -1.
    int likeliest; // Of the moves that are not proven to lose, or -1.
    bool ignores_policy; // That move has no visit, and no other is proven to win.
} Standing;

static Standing survey(const Search *search) {
    const Node *root = root_node(search);
    const RootView *view = &search->view;
    Standing standing = {.all_hopeless = true};
    int likeliest = -1;
    int likeliest_new = -1;
    for (int i = 0; i < root->edge_count; i++) {
        const Edge *edge = &graph_edges(search->graph, root)[i];
        if (!is_searchable(view, i))
            continue;
        const Bounds bounds = root_bounds(view, i, edge);
        const int mate = view->claimable[i] ? 0 : mate_distance(bounds, edge->score);
        standing.moves++;
        standing.unproven += !is_proven(bounds);
        standing.wins += bounds.lower == OUTCOME_WIN;
        standing.mates += mate != 0;
        standing.all_hopeless &= !edge->visits || edge->score.wl <= -0.98F;
        if (mate > 0 && (!standing.shortest_mate || mate < standing.shortest_mate))
            standing.shortest_mate = mate;
        if (bounds.upper == OUTCOME_LOSS)
            continue;
        standing.not_lost++;
        standing.scored += edge->visits > 0;
        standing.second_visits = MAX(standing.second_visits, MIN(standing.most_visits, edge->visits));
        standing.most_visits = MAX(standing.most_visits, edge->visits);
        if (likeliest < 0 || view->priors[i] > view->priors[likeliest])
            likeliest = i;
        if (!edge->visits && (likeliest_new < 0 || view->priors[i] > view->priors[likeliest_new]))
            likeliest_new = i;
    }
    standing.next_line = standing.scored < search->params.multi_pv ? likeliest_new : -1;
    standing.likeliest = likeliest;
    standing.ignores_policy = likeliest >= 0 && likeliest == likeliest_new && !standing.wins;
    return standing;
}

// With MultiPV a mate settles only its own line.
static bool is_solved(const Search *search, const Standing *standing) {
    const SearchLimits *limits = &search->limits;
    if (limits->ignores_proofs)
        return false;
    if (!standing->unproven)
        return true;
    if (limits->mate)
        return search->mate.length ||
               (!limits->infinite && standing->shortest_mate && standing->shortest_mate <= limits->mate);
    return !limits->infinite && standing->shortest_mate && standing->wins >= search->params.multi_pv;
}

// It counts a line that has ended as deep enough. Transpositions may still hold the mean down for good, so
// there is also a limit on the visits that find nothing new, far above what a search that deepens has.
static bool is_deep_enough(const Search *search) {
    const Tally *tally = &search->tally;
    const int depth = search->limits.depth;
    return depth &&
           ((tally->depth_sum + tally->depth_credit) / MAX(tally->playouts, 1) >= depth || depth == 1 ||
            (double)(tally->playouts - tally->evaluations) > ldexp(500, MIN(depth, 64)));
}

static bool gives_up_mate(const Search *search) {
    const SearchLimits *limits = &search->limits;
    const bool has_other_end =
        limits->infinite || limits->nodes || limits->depth || isfinite(limits->time.target);
    return limits->mate && !has_other_end &&
           search->tally.playouts >=
               (search->has_refuted_mate ? PLAYOUTS_WITHOUT_MATE : MOST_PLAYOUTS_FOR_MATE);
}

// Whether the root's visit shares have stopped moving.
static bool has_converged(Search *search) {
    const Node *root = root_node(search);
    const Edge *edges = graph_edges(search->graph, root);
    int64_t total = 0;
    for (int i = 0; i < root->edge_count; i++)
        total += edges[i].visits;
    const int64_t before = search->kld_total;
    if (total < before + search->params.kld_interval)
        return false;
    double divergence = 0;
    for (int i = 0; i < root->edge_count; i++) {
        if (search->kld_visits[i]) {
            const double old_share = search->kld_visits[i] / (double)before;
            divergence += old_share * log(old_share * (double)total / edges[i].visits);
        }
        search->kld_visits[i] = edges[i].visits;
    }
    search->kld_total = total;
    return before && divergence / (double)(total - before) < (double)search->params.min_kld_gain;
}

static double expected_playouts_left(const Search *search, double now) {
    const double by_limit = (double)(search->playout_limit - search->tally.playouts);
    const double working_ms = now - search->first_result_time;
    const double ms_left = search->clock_start + search->limits.time.target - now;
    if (search->pondering || working_ms < 200)
        return by_limit;
    // The extra playouts keep a slow start from ending the search.
    return fmin(by_limit, fmax(0, (double)(search->tally.playouts + 300) / working_ms * ms_left));
}

// Stops spending on moves that cannot become the most visited any more. True if that is all but one.
static bool prune_root(Search *search, const Standing *standing, double playouts_left) {
    const Node *root = root_node(search);
    const double reach = playouts_left / (double)search->params.smart_pruning_factor;
    if (standing->moves == 1 || (standing->not_lost <= 1 && !standing->all_hopeless && !search->limits.depth))
        return true;
    for (int i = 0; i < root->edge_count; i++)
        search->view.pruned[i] =
            (double)standing->most_visits - graph_edges(search->graph, root)[i].visits > reach;
    return reach < standing->most_visits - standing->second_visits &&
           search->tally.batches >= search->params.smart_pruning_min_batches;
}

// A proven move is not searched further. A win would soak up the visits that the other lines need, or that a
// shorter mate does.
static void prune_proven(Search *search) {
    const Node *root = root_node(search);
    for (int i = 0; i < root->edge_count; i++)
        search->view.pruned[i] =
            is_proven(root_bounds(&search->view, i, &graph_edges(search->graph, root)[i]));
}

// The lines that are shown are those of the most visited moves, and at first of the likeliest.
static void favour_starved_lines(Search *search) {
    const Node *root = root_node(search);
    const Edge *edges = graph_edges(search->graph, root);
    const double share = fmin(search->params.multi_pv_share / 100.0, 1.0 / search->params.multi_pv);
    const double least = share * (double)root_visits(search);
    for (int i = 0; i < root->edge_count; i++) {
        int ahead = 0;
        for (int other = 0; other < root->edge_count; other++)
            ahead += is_searchable(&search->view, other) &&
                     (edges[other].visits > edges[i].visits ||
                      (edges[other].visits == edges[i].visits && other < i));
        search->view.favoured[i] = ahead < search->params.multi_pv && edges[i].visits + 1.0 < least &&
                                   !is_proven(edge_bounds(&edges[i]));
    }
}

static void favour_lines(Search *search, const Standing *standing) {
    if (search->params.multi_pv_share > 0)
        favour_starved_lines(search);
    if (standing->next_line >= 0 && standing->scored &&
        root_visits(search) >= VISITS_PER_LINE * (int64_t)standing->scored)
        search->view.favoured[standing->next_line] = true;
}

// A search without a timekeeper has no thread to do it either.
static bool calls_for_solver(Search *search, const Standing *standing) {
    if (!search->listener.answer)
        return false;
    if (standing->shortest_mate > 1 && standing->shortest_mate != search->shortened_mate &&
        !search->mate.length && !plays_by_policy(search)) {
        search->mate_to_shorten = search->shortened_mate = standing->shortest_mate;
        search->wants_solver = true;
    }
    const bool shows_mate = standing->shortest_mate || standing->not_lost < search->params.multi_pv;
    if (shows_mate && standing->mates != search->mended_mates) {
        search->mended_mates = standing->mates;
        search->wants_solver = true;
    }
    return search->wants_solver;
}

// Moves that were played and taken back bring visits that no search has chosen. They may use up a small limit
// before the net's own first choice has had one, which then gets it on top.
static bool grants_last_visit(Search *search, const Standing *standing) {
    if (!standing->ignores_policy || search->tally.playouts || plays_by_policy(search) ||
        !search->listener.answer)
        return false;
    search->view.favoured[standing->likeliest] = true;
    search->allowance = search->playout_limit = 1;
    return true;
}

static bool should_finish(Search *search, double playouts_left) {
    const SearchLimits *limits = &search->limits;
    const Standing standing = survey(search);
    for (int i = 0; i < root_node(search)->edge_count; i++)
        search->view.favoured[i] = search->view.pruned[i] = false;
    favour_lines(search, &standing);
    if (calls_for_solver(search, &standing))
        return false;
    if (search->tally.playouts >= search->playout_limit)
        return !grants_last_visit(search, &standing);
    // Until a move has a visit, the only score for it is that of the position before.
    const bool has_scores = standing.next_line < 0;
    if ((has_scores && (is_solved(search, &standing) || gives_up_mate(search))) ||
        ((has_scores || limits->depth == 1) && is_deep_enough(search)))
        return true;
    const bool shares_visits = limits->mate || (standing.wins && search->params.multi_pv > 1);
    if (shares_visits)
        prune_proven(search);
    const bool saves_time = limits->time.may_end_early && isfinite(limits->time.target) && !limits->mate;
    if (saves_time && standing.shortest_mate && has_scores) // On a clock, the move is all that counts.
        return true;
    if (shares_visits || limits->infinite || search->pondering || (!has_scores && search->listener.answer))
        return false;
    if (search->params.min_kld_gain > 0 && has_converged(search))
        return true;
    return limits->time.may_end_early && search->params.smart_pruning_factor > 0 &&
           !search->view.has_claims && prune_root(search, &standing, playouts_left);
}

// The timekeeper would end the search too, but where cores are scarce it must first win one from the workers.
static bool is_overdue(const Search *search, double now) {
    return search->listener.answer && !search->limits.infinite && !search->pondering &&
           now >= search->clock_start + search->limits.time.target;
}

static void keep_to_speed_limit(Search *search) {
    const double limit = search->params.nps_limit;
    while (limit > 0 && !search->halted) {
        const double resume = search->first_result_time + 1000 * (double)search->tally.playouts / limit;
        if (clock_ms() >= resume)
            return;
        monitor_wait_until(&search->monitor, resume);
    }
}

void search_account(Search *search, const Tally *batch) {
    Tally *tally = &search->tally;
    Node *root = root_node(search);
    monitor_enter(&search->monitor);
    tally->playouts += batch->playouts;
    tally->evaluations += batch->evaluations;
    tally->depth_sum += batch->depth_sum;
    tally->depth_credit += batch->depth_credit;
    tally->table_hits += batch->table_hits;
    tally->batches += batch->batches;
    tally->seldepth = MAX(tally->seldepth, batch->seldepth);

    const double now = clock_ms();
    const double playouts_left = expected_playouts_left(search, now);
    spin_lock(&root->lock);
    const bool is_over = should_finish(search, playouts_left) || is_overdue(search, now);
    search->horizon = (int64_t)fmin((double)root_visits(search), playouts_left);
    spin_unlock(&root->lock);
    if (is_over) {
        search->halted = search->finished = true;
        monitor_wake_all(&search->monitor);
    }
    keep_to_speed_limit(search);
    monitor_leave(&search->monitor);
}
