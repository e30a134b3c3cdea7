#include "mcts/search/root_focus.h"

// A MultiPV line gets its first visit once the root has this many for each line that has a score.
enum { VISITS_PER_LINE = 4 };

bool prune_outrun_moves(Search *search, const RootSummary *summary, double playouts_left) {
    const Node *root = root_node(search);
    const double reach = playouts_left / (double)search->setup.params.smart_pruning_factor;
    if (summary->moves == 1 ||
        (summary->not_lost <= 1 && !summary->all_hopeless && !search->setup.limits.depth))
        return true;
    for (int i = 0; i < root->edge_count; i++)
        search->view.pruned[i] = (double)summary->most_visits - root_edges(search)[i].visits > reach;
    return reach < summary->most_visits - summary->second_visits &&
           search->progress.tally.batches >= search->setup.params.smart_pruning_min_batches;
}

void prune_proven_moves(Search *search) {
    const Node *root = root_node(search);
    for (int i = 0; i < root->edge_count; i++)
        search->view.pruned[i] = is_proven(root_bounds(&search->view, i, &root_edges(search)[i]));
}

// Favours each line that is short of MultiPVMinShare. The lines are those of the most visited moves; among
// equals, the likelier move comes first.
static void favour_starved_lines(Search *search) {
    const Node *root = root_node(search);
    const Edge *edges = root_edges(search);
    const double share =
        fmin(search->setup.params.multi_pv_share / 100.0, 1.0 / search->setup.params.multi_pv);
    const double least = share * (double)root_visits(search);
    for (int i = 0; i < root->edge_count; i++) {
        int ahead = 0;
        for (int other = 0; other < root->edge_count; other++)
            ahead += is_searchable(&search->view, other) &&
                     (edges[other].visits > edges[i].visits ||
                      (edges[other].visits == edges[i].visits && other < i));
        search->view.favoured[i] = ahead < search->setup.params.multi_pv && edges[i].visits + 1.0 < least &&
                                   !is_proven(edge_bounds(&edges[i]));
    }
}

void focus_on_lines(Search *search, const RootSummary *summary) {
    for (int i = 0; i < root_node(search)->edge_count; i++)
        search->view.favoured[i] = search->view.pruned[i] = false;
    if (search->setup.params.multi_pv_share > 0)
        favour_starved_lines(search);
    if (summary->next_line >= 0 && summary->scored &&
        root_visits(search) >= VISITS_PER_LINE * (int64_t)summary->scored)
        search->view.favoured[summary->next_line] = true;
}
