// Frees memory in a full graph, by marking the nodes to keep and sliding them to the arena's start.
// The hash table is rebuilt anyway, so its chains serve meanwhile as the list of reached nodes.
#include "mcts/graph.h"

enum { HEAT_LEVELS = 64, PROOF_HEAT = 10 };

static bool is_marked(const Graph *graph, uint32_t unit) {
    return graph->marks[unit / 64] >> (unit % 64) & 1;
}

static void mark(Graph *graph, uint32_t first, uint32_t units) {
    for (uint32_t unit = first; unit < first + units; unit++)
        graph->marks[unit / 64] |= 1ULL << (unit % 64);
}

// The logarithm of the visits. Proofs count for more, since a won game is finished by following them.
static int heat_of(const Graph *graph, const Node *node) {
    const Summary summary = node_summarize(node, graph_edges(graph, node), true);
    return last_square(summary.visits) + (is_proven(summary.bounds) ? PROOF_HEAT : 0);
}

// Chains every node that the root leads to behind it, and returns the least heat at which those that have
// it fill at most half of the arena.
static int list_reachable(Graph *graph, NodeId root) {
    uint64_t units_by_heat[HEAT_LEVELS] = {0};
    Node *last = graph_node(graph, root);
    last->next = 0;
    mark(graph, root, 1);
    for (NodeId id = root; id; id = graph_node(graph, id)->next) {
        const Node *node = graph_node(graph, id);
        units_by_heat[heat_of(graph, node)] += graph_node_units(node->move_count) + graph_edge_units(node);
        for (int i = 0; i < node->edge_count; i++) {
            const NodeId child = graph_edges(graph, node)[i].child;
            if (child && !is_marked(graph, child)) {
                mark(graph, child, 1);
                last->next = child;
                last = graph_node(graph, child);
                last->next = 0;
            }
        }
    }
    int heat = HEAT_LEVELS;
    for (uint64_t kept = 0; heat > 0 && kept + units_by_heat[heat - 1] <= graph->capacity / 2; heat--)
        kept += units_by_heat[heat - 1];
    return heat;
}

// Unchains the colder nodes, and marks every unit of the others.
static void mark_survivors(Graph *graph, NodeId root, int least_heat) {
    for (NodeId *link = &root; *link;) {
        const NodeId id = *link;
        Node *node = graph_node(graph, id);
        if (id == root || heat_of(graph, node) >= least_heat) {
            mark(graph, id, graph_node_units(node->move_count));
            mark(graph, node->edges, graph_edge_units(node));
            link = &node->next;
        } else {
            graph->marks[id / 64] &= ~(1ULL << (id % 64));
            *link = node->next;
        }
    }
}

// Where a unit will be, or 0 if it is dropped.
static uint32_t forward(const Graph *graph, uint32_t unit) {
    const uint64_t below = graph->marks[unit / 64] & ((1ULL << (unit % 64)) - 1);
    return is_marked(graph, unit) ? graph->marks_sums[unit / 64] + (uint32_t)count_squares(below) : 0;
}

static void forward_references(Graph *graph, NodeId root) {
    for (NodeId id = root; id;) {
        Node *node = graph_node(graph, id);
        Edge *edges = graph_edges(graph, node);
        for (int i = 0; i < node->edge_count; i++)
            edges[i].child = forward(graph, edges[i].child);
        id = node->next;
        node->edges = forward(graph, node->edges);
        node->next = forward(graph, node->next);
    }
}

NodeId graph_collect(Graph *graph, NodeId root) {
    graph_clear(graph);
    if (!root)
        return 0;
    const size_t words = graph->capacity / 64;
    memset(graph->marks, 0, words * sizeof *graph->marks);
    mark(graph, 0, 1); // So that "none" stays 0.
    mark_survivors(graph, root, list_reachable(graph, root));

    uint32_t used = 0;
    for (size_t word = 0; word < words; word++) {
        graph->marks_sums[word] = used;
        used += (uint32_t)count_squares(graph->marks[word]);
    }
    forward_references(graph, root);
    root = forward(graph, root);
    for (size_t word = 0, target = 0; word < words; word++)
        for (Bitboard bits = graph->marks[word]; bits;)
            memmove(graph->arena + target++, graph->arena + 64 * word + pop_square(&bits),
                    sizeof *graph->arena);
    graph->used = used;

    for (NodeId id = root, next; id; id = next) {
        next = graph_node(graph, id)->next;
        graph_index(graph, id);
    }
    return root;
}
