#include "mcts/search/backup.h"

static uint32_t staying_in_flight(const Step *step, bool is_final) {
    return is_final ? 0 : step->waiting;
}

// Whether the step has results for its edge, or visits to withdraw from it.
static bool has_news(const Step *step, bool is_final) {
    return step->done || step->in_flight > staying_in_flight(step, is_final);
}

static void settle_edge(const Graph *graph, Node *node, Step *step, bool is_final) {
    Edge *edge = &graph_edges(graph, node)[step->edge];
    const uint32_t staying = staying_in_flight(step, is_final);
    edge->in_flight -= step->in_flight - staying;
    step->in_flight = staying;
    if (step->cycle > 0 && step->done) {
        edge_absorb_repetition(edge, step->cycle);
    } else if (step->done) {
        graph_link(graph, edge, step->child);
        edge_absorb(node, edge, &step->result, step->clock, step->done);
    }
    step->done = 0;
}

// Settles the steps from `first` to `end`, which all leave one node, and hands the node's new value to the
// step that leads into it.
static void settle_node(Worker *worker, Step *first, const Step *end, bool is_final) {
    const Search *search = worker->search;
    Node *node = graph_node(search->work.graph, first->node);
    uint32_t done = 0;
    spin_lock(&node->lock);
    node->idle_laps = 0;
    Edge *edges = graph_edges(search->work.graph, node);
    for (Step *step = first; step < end; step++) {
        done += step->done;
        settle_edge(search->work.graph, node, step, is_final);
    }
    if (done && first->parent >= 0) {
        Step *parent = &worker->steps[first->parent];
        parent->result = node_summarize(node, edges, search->setup.params.sticky_endgames);
        parent->done = done;
    }
    spin_unlock(&node->lock);
}

void back_up(Worker *worker, int first, bool is_final) {
    Step *steps = worker->steps;
    for (int end = worker->step_count, start; end > first; end = start) {
        bool any_news = false;
        for (start = end; start > first && steps[start - 1].parent == steps[end - 1].parent; start--)
            any_news |= has_news(&steps[start - 1], is_final);
        if (any_news)
            settle_node(worker, steps + start, steps + end, is_final);
    }
}
