#include "mcts/search/standing.h"

#include "mcts/time/adaptive.h"

// A rival has at least this part of the leader's visits.
static const double RIVAL_SHARE = 0.1;

static bool has_better_rival(const Search *search, const Edge *leader) {
    const Edge *edges = root_edges(search);
    for (int i = 0; i < root_node(search)->edge_count; i++)
        if (is_searchable(&search->view, i) && edges[i].visits >= fmax(RIVAL_SHARE * leader->visits, 2) &&
            edges[i].score.wl > leader->score.wl)
            return true;
    return false;
}

void move_due_time(Search *search, double now) {
    SearchClock *clock = &search->progress.clock;
    const double playouts = (double)search->progress.tally.playouts;
    if (clock->budget.most <= 0 || clock->pondering || playouts < 1)
        return;
    const Edge *edges = root_edges(search);
    const Edge *leader = NULL;
    for (int i = 0; i < root_node(search)->edge_count; i++)
        if (is_searchable(&search->view, i) && (!leader || edges[i].visits > leader->visits))
            leader = &edges[i];
    if (!leader)
        return;
    // What was searched before `ponderhit` is inherited too.
    const double visits = (double)root_visits(search);
    const double all_ms = (now - clock->first_result_time) * visits / playouts;
    const double charged_ms = now - fmax(clock->start, clock->first_result_time);
    clock->due = adaptive_due(clock->budget, (Standing){.leading_share = leader->visits / visits,
                                                        .has_better_rival = has_better_rival(search, leader),
                                                        .inherited_ms = fmax(all_ms - charged_ms, 0)});
}
