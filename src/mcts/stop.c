// The rules that end a search before its time does. Workers test them after each batch, so that a search
// on one thread ends at the same visit every time.
#include "mcts/state.h"
#include "os/clock.h"

// The allowed moves of the root, at a glance.
typedef struct Standing {
    uint32_t most_visits, second_visits;
    int moves, unproven, not_lost;
    int shortest_mate; // In moves; 0 if none is proven.
    bool all_hopeless; // Every visited move is as good as lost.
} Standing;

static Standing survey(const Search *search) {
    const Node *root = root_node(search);
    Standing standing = {.all_hopeless = true};
    for (int i = 0; i < root->edge_count; i++) {
        const Edge *edge = &graph_edges(search->graph, root)[i];
        if (!is_searchable(&search->view, i))
            continue;
        const int mate = mate_distance(edge_bounds(edge), edge->score);
        standing.moves++;
        standing.unproven += !is_proven(edge_bounds(edge));
        standing.not_lost += edge->upper != OUTCOME_LOSS;
        standing.all_hopeless &= !edge->visits || edge->score.wl <= -0.98F;
        standing.second_visits = MAX(standing.second_visits, MIN(standing.most_visits, edge->visits));
        standing.most_visits = MAX(standing.most_visits, edge->visits);
        if (mate > 0 && (!standing.shortest_mate || mate < standing.shortest_mate))
            standing.shortest_mate = mate;
    }
    return standing;
}

static bool is_solved(const Search *search, const Standing *standing) {
    if (search->limits.ignores_proofs)
        return false;
    if (search->mate.length && (!search->limits.infinite || search->limits.mate))
        return true;
    if (!standing->unproven)
        return true;
    if (search->limits.infinite || !standing->shortest_mate)
        return false;
    return !search->limits.mate || standing->shortest_mate <= search->limits.mate;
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

// A proven move is not searched further, so one whose mate is too long would only soak up visits.
static void prune_proven(Search *search) {
    const Node *root = root_node(search);
    for (int i = 0; i < root->edge_count; i++)
        search->view.pruned[i] = is_proven(edge_bounds(&graph_edges(search->graph, root)[i]));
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

// A search without a timekeeper has no thread to do it either.
static bool calls_for_shorter_mate(Search *search, const Standing *standing) {
    if (standing->shortest_mate > 1 && standing->shortest_mate != search->shortened_mate &&
        !search->mate.length && search->listener.answer)
        search->mate_to_shorten = search->shortened_mate = standing->shortest_mate;
    return search->mate_to_shorten != 0;
}

static bool should_finish(Search *search, double playouts_left) {
    const SearchLimits *limits = &search->limits;
    const Standing standing = survey(search);
    if (calls_for_shorter_mate(search, &standing))
        return false;
    if (search->tally.playouts >= search->playout_limit || is_solved(search, &standing) ||
        (limits->depth && mean_depth(&search->tally) >= limits->depth))
        return true;
    if (limits->mate) {
        prune_proven(search);
        return false;
    }
    if (limits->infinite || search->pondering)
        return false;
    if (search->params.min_kld_gain > 0 && has_converged(search))
        return true;
    return limits->time.may_end_early && search->params.smart_pruning_factor > 0 &&
           prune_root(search, &standing, playouts_left);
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
    tally->table_hits += batch->table_hits;
    tally->batches += batch->batches;
    tally->seldepth = MAX(tally->seldepth, batch->seldepth);

    const double now = clock_ms();
    const double playouts_left = expected_playouts_left(search, now);
    spin_lock(&root->lock);
    if (search->params.multi_pv_share > 0)
        favour_starved_lines(search);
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
