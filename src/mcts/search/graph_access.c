#include "mcts/search/graph_access.h"

#include "mcts/graph/collect.h"
#include "mcts/search/report_builder.h"

void withdraw_graph(Search *search) {
    monitor_enter(&search->progress.monitor);
    if (search->progress.access == GRAPH_READABLE) {
        report_build(search, &search->progress.snapshot);
        search->progress.access = GRAPH_BUSY;
    }
    monitor_leave(&search->progress.monitor);
}

void make_room_in_graph(Search *search) {
    withdraw_graph(search);
    while (!graph_has_room(search->work.graph))
        search->work.root = graph_collect(search->work.graph, search->work.root);
    search->signals.graph_is_full = false;
    monitor_enter(&search->progress.monitor);
    search->progress.access = GRAPH_READABLE;
    monitor_leave(&search->progress.monitor);
}
