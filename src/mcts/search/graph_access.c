#include "mcts/search/graph_access.h"

#include "mcts/graph/collect.h"
#include "mcts/search/report_builder.h"
#include "mcts/search/worker_state.h"

void withdraw_graph(Search *search) {
    monitor_enter(&search->reading.monitor);
    if (search->reading.access == GRAPH_READABLE) {
        report_build(search, &search->reading.snapshot);
        search->reading.access = GRAPH_BUSY;
    }
    monitor_leave(&search->reading.monitor);
}

static void give_graph_back(Search *search) {
    monitor_enter(&search->reading.monitor);
    search->reading.access = GRAPH_READABLE;
    monitor_leave(&search->reading.monitor);
}

static int pin(SearchWork *work, int count, NodeId *id, uint32_t region) {
    work->pins[count] = id;
    return count + (*id && *id >> work->graph->region_shift == region);
}

void collect_region(Search *search) {
    SearchWork *work = &search->work;
    const uint32_t region = graph_next_region(work->graph);
    int count = pin(work, 0, &work->root, region);
    for (Worker *worker = work->workers; worker < work->workers + work->worker_count; worker++) {
        for (Step *step = worker->steps; step < worker->steps + worker->step_count; step++) {
            count = pin(work, count, &step->node, region);
            count = pin(work, count, &step->child, region);
        }
    }
    graph_collect(work->graph, work->pins, count);
}

bool make_room_in_graph(Search *search) {
    const Graph *graph = search->work.graph;
    if (!graph_has_room(graph) && gate_close(&search->gate)) {
        withdraw_graph(search);
        for (uint32_t turn = 0; turn < graph_region_count(graph) && !graph_has_room(graph); turn++)
            collect_region(search);
        give_graph_back(search);
        gate_open(&search->gate);
    }
    return graph_has_room(graph);
}

void halve_visits(Search *search) {
    withdraw_graph(search);
    search->work.halved_visits += root_visits(search);
    graph_halve_visits(search->work.graph);
    search->work.halved_visits -= root_visits(search);
    search->progress.kld = (KldSample){0};
    search->signals.must_halve = false;
    give_graph_back(search);
}
