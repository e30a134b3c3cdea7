#include "mcts/graph.h"

// About one bucket for each node of a full graph.
enum { BYTES_PER_BUCKET = 192, UNIT = sizeof(uint64_t), EDGE_UNITS = sizeof(Edge) / UNIT };

bool graph_reserve(Graph *graph, int megabytes, Error *error) {
    graph_release(graph);
    const size_t size = (size_t)megabytes << 20;
    if (!pages_reserve(&graph->pages, size, "the search graph (lower Hash)", error))
        return false;
    const size_t bucket_count = size / BYTES_PER_BUCKET;
    // A word of marks and its sum cover 64 units.
    const size_t words =
        (size - bucket_count * sizeof(NodeId)) / (64 * UNIT + sizeof(uint64_t) + sizeof(uint32_t));
    graph->megabytes = megabytes;
    graph->capacity = (uint32_t)(64 * words);
    graph->bucket_count = (uint32_t)bucket_count;
    graph->arena = graph->pages.start;
    graph->marks = graph->arena + graph->capacity;
    graph->marks_sums = (uint32_t *)(graph->marks + words);
    graph->buckets = (_Atomic(NodeId) *)(graph->marks_sums + words);
    graph->used = 1;
    return true;
}

void graph_release(Graph *graph) {
    pages_release(&graph->pages);
    *graph = (Graph){0};
}

void graph_clear(Graph *graph) {
    if (graph->used <= 1)
        return;
    memset((void *)graph->buckets, 0, graph->bucket_count * sizeof *graph->buckets);
    graph->used = 1;
}

int graph_fullness(const Graph *graph) {
    const uint64_t used = graph->used;
    return (int)(1000 * MIN(used, graph->capacity) / graph->capacity);
}

uint32_t graph_node_units(int move_count) {
    return (uint32_t)((sizeof(Node) + (size_t)move_count * sizeof(NodeMove) + UNIT - 1) / UNIT);
}

// Most nodes only ever try a move or two, so edge arrays start at one and double.
static int edge_capacity(int edge_count, int move_count) {
    const int power_of_two = edge_count <= 1 ? edge_count : 2 << last_square((Bitboard)edge_count - 1);
    return MIN(power_of_two, move_count);
}

uint32_t graph_edge_units(const Node *node) {
    return (uint32_t)(EDGE_UNITS * edge_capacity(node->edge_count, node->move_count));
}

bool graph_has_room(const Graph *graph) {
    return graph->used + graph_node_units(MAX_MOVES) + (uint64_t)EDGE_UNITS * MAX_MOVES <= graph->capacity;
}

static uint32_t allocate(Graph *graph, uint32_t units) {
    const uint64_t start = atomic_fetch_add_explicit(&graph->used, units, memory_order_relaxed);
    return start + units <= graph->capacity ? (uint32_t)start : 0;
}

static _Atomic(NodeId) *bucket_of(const Graph *graph, uint64_t hash) {
    return &graph->buckets[(hash >> 32) * graph->bucket_count >> 32];
}

static NodeId find_in_chain(const Graph *graph, NodeId id, NodeKey key) {
    for (; id; id = graph_node(graph, id)->next) {
        const Node *node = graph_node(graph, id);
        if (node->hash == key.hash && node->check == key.check && node->bucket == key.bucket)
            break;
    }
    return id;
}

NodeId graph_find(const Graph *graph, NodeKey key) {
    return find_in_chain(graph, atomic_load_explicit(bucket_of(graph, key.hash), memory_order_acquire), key);
}

void graph_prefetch(const Graph *graph, NodeKey key) {
    __builtin_prefetch((const void *)bucket_of(graph, key.hash));
}

NodeId graph_follow(const Graph *graph, NodeId child, NodeKey key) {
    return child && node_serves(graph_node(graph, child), key) ? child : graph_find(graph, key);
}

NodeId graph_add(Graph *graph, NodeKey key, const MoveList *moves) {
    const NodeId id = allocate(graph, graph_node_units(moves->count));
    if (!id)
        return 0;
    Node *node = graph_node(graph, id);
    memset(node, 0, sizeof *node);
    node->hash = key.hash;
    node->check = key.check;
    node->bucket = key.bucket;
    node->move_count = (uint16_t)moves->count;
    node->state = NODE_ABANDONED;
    for (int i = 0; i < moves->count; i++)
        node->moves[i].move = moves->moves[i];

    _Atomic(NodeId) *bucket = bucket_of(graph, key.hash);
    NodeId head = atomic_load_explicit(bucket, memory_order_acquire);
    do {
        const NodeId rival = find_in_chain(graph, head, key);
        if (rival)
            return rival;
        node->next = head;
    } while (!atomic_compare_exchange_weak(bucket, &head, id));
    return id;
}

void graph_index(Graph *graph, NodeId id) {
    Node *node = graph_node(graph, id);
    _Atomic(NodeId) *bucket = bucket_of(graph, node->hash);
    node->next = atomic_load_explicit(bucket, memory_order_relaxed);
    atomic_store_explicit(bucket, id, memory_order_relaxed);
}

bool graph_open_edges(Graph *graph, Node *node, int count) {
    const int capacity = edge_capacity(count, node->move_count);
    if (capacity > edge_capacity(node->edge_count, node->move_count)) {
        const uint32_t edges = allocate(graph, (uint32_t)(EDGE_UNITS * capacity));
        if (!edges)
            return false;
        memcpy(graph->arena + edges, graph_edges(graph, node), node->edge_count * sizeof(Edge));
        node->edges = edges;
    }
    for (; node->edge_count < count; node->edge_count++)
        graph_edges(graph, node)[node->edge_count] = fresh_edge();
    return true;
}
