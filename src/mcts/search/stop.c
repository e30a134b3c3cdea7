#include "mcts/search/stop.h"

#include "mcts/search/root_focus.h"
#include "mcts/search/solve.h"
#include "mcts/search/standing.h"

// These apply where `go mate` is the only limit.
enum {
    PLAYOUTS_WITHOUT_MATE = 1000,     // For choosing a move, once the solver has shown that there is no mate.
    MOST_PLAYOUTS_FOR_MATE = 1000000, // After these, a mate that is neither found nor refuted is given up.
};

// Whether what is proven leaves nothing to search for. With MultiPV a mate settles only its own line.
static bool is_solved(const Search *search, const RootSummary *summary) {
    const SearchLimits *limits = &search->setup.limits;
    if (limits->ignores_proofs)
        return false;
    if (!summary->unproven)
        return true;
    if (limits->mate && search->progress.solver.mate.length)
        return true;
    if (limits->infinite || !summary->shortest_mate)
        return false;
    if (limits->mate)
        return summary->shortest_mate <= limits->mate;
    return summary->wins >= search->setup.params.multi_pv;
}

// Whether the mean depth has reached that of `go depth`. A line that has ended counts as deep enough.
static bool is_deep_enough(const Search *search) {
    const Tally *tally = &search->progress.tally;
    const int depth = search->setup.limits.depth;
    if (depth == 0)
        return false;
    if (depth == 1 || (tally->depth_sum + tally->depth_credit) / MAX(tally->playouts, 1) >= depth)
        return true;
    // Transpositions can hold the mean down for good. So there is also a limit on the visits that find
    // nothing new, far above what a search has that is still getting deeper.
    return (double)(tally->playouts - tally->evaluations) > ldexp(500, MIN(depth, 64));
}

static bool gives_up_mate(const Search *search) {
    const SearchLimits *limits = &search->setup.limits;
    const SearchProgress *progress = &search->progress;
    const bool has_other_end =
        limits->infinite || limits->nodes || limits->depth || isfinite(limits->time.target);
    const int most = progress->solver.has_refuted_mate ? PLAYOUTS_WITHOUT_MATE : MOST_PLAYOUTS_FOR_MATE;
    return limits->mate && !has_other_end && progress->tally.playouts >= most;
}

// lc0's KLD gain: whether the root's shares of the visits have stopped moving since the last sample.
static bool has_converged(Search *search) {
    const SearchParams *params = &search->setup.params;
    const int count = root_node(search)->edge_count;
    const Edge *edges = root_edges(search);
    KldSample *sample = &search->progress.kld;
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += edges[i].visits;
    const int64_t before = sample->total;
    if (total < before + params->kld_interval)
        return false;
    double divergence = 0;
    for (int i = 0; i < count; i++) {
        if (sample->visits[i]) {
            const double old_share = sample->visits[i] / (double)before;
            divergence += old_share * log(old_share * (double)total / edges[i].visits);
        }
        sample->visits[i] = edges[i].visits;
    }
    sample->total = total;
    return before && divergence / (double)(total - before) < (double)params->min_kld_gain;
}

// When the user has played moves and taken them back, the root has visits that no search chose. They may use
// up a small node limit before the net's own first choice has had a visit. It then gets one beyond the limit.
static bool grants_last_visit(Search *search, const RootSummary *summary) {
    if (!summary->ignores_policy || search->progress.tally.playouts || plays_by_policy(search) ||
        !has_timekeeper(search))
        return false;
    search->view.favoured[summary->likeliest] = true;
    search->signals.unclaimed_visits = search->progress.playout_limit = 1;
    return true;
}

// The stopping rules, in their order. The progress's monitor and the root's lock must be held.
static bool should_finish(Search *search, double playouts_left) {
    const SearchParams *params = &search->setup.params;
    const SearchLimits *limits = &search->setup.limits;
    const RootSummary summary = summarize_root(search);
    focus_on_lines(search, &summary);

    // 1. A mate that the graph has just proven goes to the solver first, so that the answer is the shortest.
    if (solve_request_if_needed(search, &summary))
        return false;

    // 2. The node limit.
    if (search->progress.tally.playouts >= search->progress.playout_limit)
        return !grants_last_visit(search, &summary);

    // 3. Proofs, and the limits on mate and depth. They wait until each line that is shown has a score, which
    // a move gets from its first visit.
    const bool has_scores = summary.next_line < 0;
    if (has_scores && (is_solved(search, &summary) || gives_up_mate(search)))
        return true;
    if ((has_scores || limits->depth == 1) && is_deep_enough(search))
        return true;

    // 4. On a game's clock only the move counts, so a mate ends the search even under MultiPV.
    const bool looks_past_proofs = limits->mate || (summary.wins && params->multi_pv > 1);
    if (looks_past_proofs)
        prune_proven_moves(search);
    const bool saves_time = limits->time.may_end_early && isfinite(limits->time.target) && !limits->mate;
    if (saves_time && summary.shortest_mate && has_scores)
        return true;

    // 5. The rules that end a search early because its move is settled, where the move is all that is wanted.
    if (looks_past_proofs || limits->infinite || search->progress.clock.pondering)
        return false;
    if (!has_scores && has_timekeeper(search))
        return false;
    if (params->min_kld_gain > 0 && has_converged(search))
        return true;
    return limits->time.may_end_early && params->smart_pruning_factor > 0 && !search->view.has_claims &&
           prune_outrun_moves(search, &summary, playouts_left);
}

static void keep_to_speed_limit(Search *search) {
    SearchProgress *progress = &search->progress;
    const double limit = search->setup.params.nps_limit;
    while (limit > 0 && !search->signals.halted) {
        const double resume =
            progress->clock.first_result_time + 1000 * (double)progress->tally.playouts / limit;
        if (clock_ms() >= resume)
            return;
        monitor_wait_until(&progress->monitor, resume);
    }
}

static void add_tally(Tally *sum, const Tally *batch) {
    sum->playouts += batch->playouts;
    sum->evaluations += batch->evaluations;
    sum->depth_sum += batch->depth_sum;
    sum->depth_credit += batch->depth_credit;
    sum->table_hits += batch->table_hits;
    sum->batches += batch->batches;
    sum->seldepth = MAX(sum->seldepth, batch->seldepth);
}

void account_for_batch(Search *search, const Tally *batch) {
    SearchProgress *progress = &search->progress;
    Node *root = root_node(search);
    monitor_enter(&progress->monitor);
    add_tally(&progress->tally, batch);

    const double now = search_clock_now(&progress->clock);
    spin_lock(&root->lock);
    move_due_time(search, now);
    const int64_t playouts = progress->tally.playouts;
    const double playouts_left = fmin((double)(progress->playout_limit - playouts),
                                      search_clock_playouts_left(&progress->clock, playouts, now));
    const bool is_finished = should_finish(search, playouts_left);
    const int64_t visits = root_visits(search);
    search->signals.root_visits = visits;
    search->signals.search_size = (int64_t)fmin((double)visits, playouts_left);
    if (visits > INT32_MAX)
        search->signals.must_halve = true;
    spin_unlock(&root->lock);

    // The timekeeper would end an overdue search too, but where cores are scarce it must first win one from
    // the workers.
    if (is_finished || (has_timekeeper(search) && search_clock_is_overdue(&progress->clock, now))) {
        search->signals.halted = progress->clock.finished = true;
        monitor_wake_all(&progress->monitor);
    }
    keep_to_speed_limit(search);
    monitor_leave(&progress->monitor);
}
