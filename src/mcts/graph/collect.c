// Frees memory in a full graph, a region at a time: what is kept slides to the region's start, and new nodes
// take the rest. Nothing here grows with the graph, since links from elsewhere are left to go out of date.
#include "base/random.h"
#include "mcts/graph/graph.h"

enum {
    HEAT_LEVELS = 64,
    PROOF_HEAT = 10,  // A won game is finished by following proofs.
    MOST_COOLING = 4, // So much and no more, since the user may come back to a position hours later.
    SAMPLED_BUCKETS = 256,
    REGION_STRIDE = 100003, // A prime above any number of regions. The oldest lie together, and free little.
};

// The logarithm of the visits, less the laps without any.
static int heat_of(const Graph *graph, const Node *node) {
    const Summary summary = node_summarize(node, graph_edges(graph, node), true);
    return last_square(summary.visits) + (is_proven(summary.bounds) ? PROOF_HEAT : 0) + MOST_COOLING -
           node->idle_laps;
}

// The least heat at which those that have it take two thirds of the graph or less, by a sample.
static int least_heat_to_keep(const Graph *graph) {
    uint32_t units_by_heat[HEAT_LEVELS] = {0};
    uint32_t total = 0;
    Random random = {graph->collections};
    for (int i = 0; i < SAMPLED_BUCKETS; i++) {
        for (NodeId id = *graph_bucket(graph, random_next(&random)); id; id = graph_node(graph, id)->next) {
            const Node *node = graph_node(graph, id);
            const uint32_t units =
                graph_node_units(node->move_count) + graph_block_units(node->edge_count, node->move_count);
            units_by_heat[heat_of(graph, node)] += units;
            total += units;
        }
    }
    int heat = 0;
    for (uint32_t dropped = 0; 3 * dropped < total; heat++)
        dropped += units_by_heat[heat];
    return heat;
}

// Makes the hash table and the node's block name `place` instead. 0 drops it.
static void redirect_node(Graph *graph, NodeId id, NodeId place) {
    const Node *node = graph_node(graph, id);
    const NodeId replacement = place ? place : node->next;
    _Atomic(NodeId) *bucket = graph_bucket(graph, node->hash);
    NodeId before = atomic_load_explicit(bucket, memory_order_relaxed);
    if (before == id) {
        atomic_store_explicit(bucket, replacement, memory_order_relaxed);
    } else {
        while (graph_node(graph, before)->next != id)
            before = graph_node(graph, before)->next;
        graph_node(graph, before)->next = replacement;
    }
    if (node->edges)
        graph_block(graph, node->edges)->owner = place;
}

static bool keep_node(Graph *graph, NodeId id, NodeId place, int least_heat) {
    Node *node = graph_node(graph, id);
    const bool is_kept = heat_of(graph, node) >= least_heat;
    node->idle_laps += node->idle_laps < MOST_COOLING;
    redirect_node(graph, id, is_kept ? place : 0);
    return is_kept;
}

static bool keep_block(Graph *graph, NodeId owner, uint32_t place) {
    if (owner) {
        graph_forget_old_links(graph, graph_node(graph, owner));
        graph_node(graph, owner)->edges = place;
    }
    return owner != 0;
}

NodeId graph_collect(Graph *graph, NodeId root) {
    if (graph->used < graph->limit)
        *graph_block(graph, graph->used) = (Block){.units = (uint16_t)(graph->limit - graph->used)};
    const int least_heat = least_heat_to_keep(graph);
    const int shift = graph->region_shift;
    const uint32_t region =
        (uint32_t)(++graph->collections * (uint64_t)REGION_STRIDE % (graph->capacity >> shift));
    graph->laps[region] ^= 1;
    graph->limit = (region + 1) << shift;

    const NodeId old_root = root;
    uint32_t place = MAX(region << shift, 1);
    for (uint32_t unit = place, units = 0; unit < graph->limit; unit += units) {
        Block head;
        memcpy(&head, graph->arena + unit, sizeof head);
        units = head.zero ? graph_node_units(head.zero) : head.units;
        root = unit == old_root ? place : root;
        if (head.zero ? keep_node(graph, unit, place, unit == old_root ? 0 : least_heat)
                      : keep_block(graph, head.owner, place)) {
            memmove(graph->arena + place, graph->arena + unit, units * sizeof *graph->arena);
            place += units;
        }
    }
    graph->used = place;
    return root;
}
