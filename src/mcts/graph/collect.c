#include "mcts/graph/collect.h"

#include <stdlib.h>

#include "base/random.h"

// A node's heat says how much it is worth keeping. One level is worth a doubling of its visits.
enum {
    HEAT_LEVELS = 64,
    PROOF_HEAT = 10, // Extra for a proven node, since a won game is finished by following proofs.
    // A node cools by one level for each lap of the collector without a visit, but by no more than this,
    // since the user may come back to a position hours later.
    MOST_COOLING = 4,
};

enum {
    SAMPLED_BUCKETS = 256, // Of the hash table, for estimating how heat is spread over the graph.
    // Regions are taken this far apart and not in order, because the oldest nodes lie together, are the
    // hottest, and would give a long run of collections that free little. It is a prime above any number of
    // regions, so each region gets one turn in a lap.
    REGION_STRIDE = 100003,
};

static int heat_of(const Graph *graph, const Node *node) {
    const Summary summary = node_summarize(node, graph_edges(graph, node), true);
    return last_square(summary.visits) + (is_proven(summary.bounds) ? PROOF_HEAT : 0) + MOST_COOLING -
           node->idle_laps;
}

// The lowest threshold of heat that would free a third of the graph's memory or more, judged by a sample.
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

// Tells the hash table and the node's block of edges that the node will move to `place`. If that is 0, the
// node leaves the table, and its block becomes a gap.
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

// Decides whether the node stays, and prepares its move to `place` if it does.
static bool keep_node(Graph *graph, NodeId id, NodeId place, int least_heat) {
    Node *node = graph_node(graph, id);
    const bool is_kept = heat_of(graph, node) >= least_heat;
    node->idle_laps += node->idle_laps < MOST_COOLING;
    redirect_node(graph, id, is_kept ? place : 0);
    return is_kept;
}

// A block of edges stays if it still has an owner, which is told of its move to `place`.
static bool keep_block(Graph *graph, NodeId owner, uint32_t place) {
    if (owner) {
        graph_forget_old_links(graph, graph_node(graph, owner));
        graph_node(graph, owner)->edges = place;
    }
    return owner != 0;
}

uint32_t graph_next_region(const Graph *graph) {
    return (uint32_t)((graph->collections + 1ULL) * REGION_STRIDE % graph_region_count(graph));
}

static int compare_pins(const void *left, const void *right) {
    const NodeId a = **(NodeId *const *)left;
    const NodeId b = **(NodeId *const *)right;
    return (a > b) - (a < b);
}

void graph_collect(Graph *graph, NodeId **pins, int pin_count) {
    // 1. Mark what is left of the free space as a gap, so that a later walk over its region can step past it.
    if (graph->used < graph->limit)
        *graph_block(graph, graph->used) = (Block){.units = (uint16_t)(graph->limit - graph->used)};

    // 2. Choose the threshold and the region. Flipping the region's lap outdates every link into it.
    const int least_heat = least_heat_to_keep(graph);
    const int shift = graph->region_shift;
    const uint32_t region = graph_next_region(graph);
    graph->collections++;
    graph->laps[region] ^= 1;
    graph->limit = (region + 1) << shift;

    // 3. Walk through the region, and slide each node or block that stays down to `place`.
    qsort((void *)pins, (size_t)pin_count, sizeof *pins, compare_pins);
    int pin = 0;
    uint32_t place = MAX(region << shift, 1);
    for (uint32_t unit = place; unit < graph->limit;) {
        Block head;
        memcpy(&head, graph->arena + unit, sizeof head);
        uint32_t units = head.units;
        bool is_kept = false;
        for (; pin < pin_count && *pins[pin] == unit; pin++, is_kept = true)
            *pins[pin] = place;
        if (head.move_count) {
            units = graph_node_units(head.move_count);
            is_kept = keep_node(graph, unit, place, is_kept ? 0 : least_heat);
        } else {
            is_kept = keep_block(graph, head.owner, place);
        }
        if (is_kept) {
            memmove(graph->arena + place, graph->arena + unit, units * sizeof *graph->arena);
            place += units;
        }
        unit += units;
    }

    // 4. The rest of the region is now the graph's free space.
    graph->used = place;
}

void graph_halve_visits(Graph *graph) {
    for (uint32_t bucket = 0; bucket < graph->bucket_count; bucket++) {
        for (NodeId id = graph->buckets[bucket]; id; id = graph_node(graph, id)->next) {
            const Node *node = graph_node(graph, id);
            for (int i = 0; i < node->edge_count;
                 i++) // It rounds up, so that an edge with a value keeps a visit.
                graph_edges(graph, node)[i].visits -= graph_edges(graph, node)[i].visits / 2;
        }
    }
}
