#include "mcts/search/root_summary.h"

RootSummary summarize_root(const Search *search) {
    const Node *root = root_node(search);
    const RootView *view = &search->view;
    RootSummary summary = {.all_hopeless = true};
    int likeliest = -1;
    int likeliest_new = -1;
    for (int i = 0; i < root->edge_count; i++) {
        const Edge *edge = &root_edges(search)[i];
        if (!is_searchable(view, i))
            continue;
        const Bounds bounds = root_bounds(view, i, edge);
        const int mate = view->claimable[i] ? 0 : mate_distance(bounds, edge->score);
        summary.moves++;
        summary.unproven += !is_proven(bounds);
        summary.wins += bounds.lower == OUTCOME_WIN;
        summary.mates += mate != 0;
        summary.all_hopeless &= !edge->visits || edge->score.wl <= -0.98F;
        if (mate > 0 && (!summary.shortest_mate || mate < summary.shortest_mate))
            summary.shortest_mate = mate;
        if (bounds.upper == OUTCOME_LOSS)
            continue;
        summary.not_lost++;
        summary.scored += edge->visits > 0;
        summary.second_visits = MAX(summary.second_visits, MIN(summary.most_visits, edge->visits));
        summary.most_visits = MAX(summary.most_visits, edge->visits);
        if (likeliest < 0 || view->priors[i] > view->priors[likeliest])
            likeliest = i;
        if (!edge->visits && (likeliest_new < 0 || view->priors[i] > view->priors[likeliest_new]))
            likeliest_new = i;
    }
    summary.next_line = summary.scored < search->setup.params.multi_pv ? likeliest_new : -1;
    summary.likeliest = likeliest;
    summary.ignores_policy = likeliest >= 0 && likeliest == likeliest_new && !summary.wins;
    return summary;
}
