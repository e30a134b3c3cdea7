#include "mcts/graph/graph.h"

// About one bucket for each node of a full graph.
enum { BYTES_PER_BUCKET = 160, UNIT = sizeof(uint64_t) };

// Regions are a sixteenth of the arena or less, and from 64 KB to 2 MB.
enum { LEAST_REGION_SHIFT = 13, MOST_REGION_SHIFT = 18 };

bool graph_reserve(Graph *graph, int megabytes, Error *error) {
    graph_release(graph);
    const size_t size = (size_t)megabytes << 20;
    if (!pages_reserve(&graph->pages, size, "the search graph (lower Hash)", error))
        return false;
    const size_t bucket_count = size / BYTES_PER_BUCKET;
    const int shift = CLAMP(last_square(size / UNIT / 16), LEAST_REGION_SHIFT, MOST_REGION_SHIFT);
    const size_t regions = (size - bucket_count * sizeof(NodeId)) / (((size_t)UNIT << shift) + 1);
    graph->megabytes = megabytes;
    graph->region_shift = shift;
    graph->limit = graph->capacity = (uint32_t)(regions << shift);
    graph->bucket_count = (uint32_t)bucket_count;
    graph->arena = graph->pages.start;
    graph->buckets = (_Atomic(NodeId) *)(graph->arena + graph->capacity);
    graph->laps = (uint8_t *)(graph->buckets + bucket_count);
    graph->used = 1;
    return true;
}

void graph_release(Graph *graph) {
    pages_release(&graph->pages);
    *graph = (Graph){0};
}

void graph_clear(Graph *graph) {
    graph->holds_file = false;
    if (graph_is_empty(graph))
        return;
    memset((void *)graph->buckets, 0, graph->bucket_count * sizeof *graph->buckets);
    graph->used = 1;
    graph->limit = graph->capacity;
    graph->collections = 0;
}

void graph_discard(Graph *graph, Notifier notifier, const char *reason) {
    if (!graph_is_empty(graph))
        notify(notifier, "the graph is emptied: %s", reason);
    graph_clear(graph);
}

int graph_fullness(const Graph *graph) {
    return graph->collections ? 1000 : (int)(1000ULL * graph->used / graph->capacity);
}

uint32_t graph_node_units(int move_count) {
    return (uint32_t)divide_up((int)offsetof(Node, priors) + move_count, UNIT);
}

// Most nodes only ever try a move or two, so blocks start at one edge and double.
uint32_t graph_block_units(int edge_count, int move_count) {
    if (!edge_count)
        return 0;
    const int power_of_two = edge_count == 1 ? 1 : 2 << last_square((Bitboard)edge_count - 1);
    return 1 + (uint32_t)divide_up(MIN(power_of_two, move_count) * (int)sizeof(Edge), UNIT);
}

bool graph_has_room(const Graph *graph) {
    return graph->limit - graph->used >=
           graph_node_units(MAX_MOVES) + graph_block_units(MAX_MOVES, MAX_MOVES);
}

// Returns the first of that many free units, or 0. Nothing may lie across two regions, so it leaves a gap at
// the end of a region that is too short.
static uint32_t allocate(Graph *graph, uint32_t units) {
    uint32_t used = atomic_load_explicit(&graph->used, memory_order_relaxed);
    uint32_t start = 0;
    do {
        start = MAX(used, (used + units - 1) >> graph->region_shift << graph->region_shift);
        if (start + units > graph->limit)
            return 0;
    } while (!atomic_compare_exchange_weak(&graph->used, &used, start + units));
    if (start > used)
        *graph_block(graph, used) = (Block){.units = (uint16_t)(start - used)};
    return start;
}

_Atomic(NodeId) *graph_bucket(const Graph *graph, uint64_t hash) {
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
    return find_in_chain(graph, atomic_load_explicit(graph_bucket(graph, key.hash), memory_order_acquire),
                         key);
}

void graph_prefetch(const Graph *graph, NodeKey key) {
    __builtin_prefetch((const void *)graph_bucket(graph, key.hash));
}

NodeId graph_follow(const Graph *graph, NodeId child, NodeKey *key) {
    const NodeId id = child && node_serves(graph_node(graph, child), *key) ? child : graph_find(graph, *key);
    if (!id || node_suits_clock(graph_node(graph, id), key->clock))
        return id;
    key->bucket = (uint8_t)(PINNED_BUCKETS + key->clock);
    return graph_find(graph, *key);
}

NodeId graph_add(Graph *graph, NodeKey key, int move_count) {
    const uint32_t units = graph_node_units(move_count);
    const NodeId id = allocate(graph, units);
    if (!id)
        return 0;
    Node *node = graph_node(graph, id);
    memset(node, 0, offsetof(Node, priors));
    node->hash = key.hash;
    node->check = key.check;
    node->bucket = key.bucket;
    node->move_count = (uint16_t)move_count;
    node->state = NODE_ABANDONED;

    _Atomic(NodeId) *bucket = graph_bucket(graph, key.hash);
    NodeId head = atomic_load_explicit(bucket, memory_order_acquire);
    do {
        const NodeId rival = find_in_chain(graph, head, key);
        if (rival) { // Another thread was first. Our node becomes a gap.
            memcpy(node, &(Block){.units = (uint16_t)units}, sizeof(Block));
            return rival;
        }
        node->next = head;
    } while (!atomic_compare_exchange_weak(bucket, &head, id));
    return id;
}

void graph_forget_old_links(const Graph *graph, const Node *node) {
    Edge *edges = graph_edges(graph, node);
    for (int i = 0; i < node->edge_count; i++)
        edges[i].child = graph_child(graph, &edges[i]);
}

bool graph_grow_edges(Graph *graph, Node *node, int count) {
    const uint32_t units = graph_block_units(count, node->move_count);
    if (units > graph_block_units(node->edge_count, node->move_count)) {
        const uint32_t block = allocate(graph, units);
        if (!block)
            return false;
        *graph_block(graph, block) = (Block){0, (uint16_t)units, (NodeId)((uint64_t *)node - graph->arena)};
        if (node->edges) {
            memcpy(graph_block(graph, block) + 1, graph_edges(graph, node), node->edge_count * sizeof(Edge));
            graph_block(graph, node->edges)->owner = 0;
        }
        node->edges = block;
        graph_forget_old_links(graph, node);
    }
    node->edge_count = (uint16_t)count;
    return true;
}

bool graph_open_edges(Graph *graph, Node *node, int count, LazyMoves *moves) {
    const int first = node->edge_count;
    if (!graph_grow_edges(graph, node, count))
        return false;
    for (int i = first; i < count; i++)
        graph_edges(graph, node)[i] = node_take_move(node, moves);
    return true;
}

Edge *graph_open_edge_of(Graph *graph, Node *node, Move move, LazyMoves *moves) {
    for (int i = 0; i < node->move_count; i++) {
        if (i == node->edge_count && !graph_open_edges(graph, node, i + 1, moves))
            break;
        if (graph_edges(graph, node)[i].move == move)
            return &graph_edges(graph, node)[i];
    }
    return NULL;
}
