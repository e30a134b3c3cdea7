#include "mcts/graph_file.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <zlib.h>

#include "os/files.h"

#define MAGIC "leeward graph "
#define VERSION "1\n"

// These are the file's own, so that the graph's layout in memory is free to change.
typedef struct FileHead {
    char magic[16];
    uint64_t net_hash, signature, node_count;
} FileHead;

typedef struct FileEdge {
    uint64_t child_hash;
    uint32_t child_check, visits;
    Score score;
    uint8_t child_bucket, by_table;
    int8_t lower, upper;
    Move move;
    Prior prior;
    uint8_t unused[5];
} FileEdge;

typedef struct FileNodeHead {
    uint64_t hash;
    uint32_t check;
    Score own;
    uint16_t move_count, edge_count;
    uint8_t bucket;
    int8_t trust;
    uint8_t unused[2];
} FileNodeHead;

_Static_assert(sizeof(FileHead) == 40 && sizeof(FileEdge) == 40 && sizeof(FileNodeHead) == 32,
               "the format fixes them");

typedef struct FileNode {
    FileNodeHead head;
    Prior priors[MAX_MOVES];
    FileEdge edges[MAX_MOVES];
} FileNode;

typedef struct Stream {
    FILE *file;
    uLong checksum;
} Stream;

static void put(Stream *stream, const void *data, size_t size) {
    stream->checksum = crc32_z(stream->checksum, data, size);
    fwrite(data, 1, size, stream->file);
}

static bool get(Stream *stream, void *data, size_t size) {
    const size_t count = fread(data, 1, size, stream->file);
    stream->checksum = crc32_z(stream->checksum, data, count);
    return count == size;
}

static void put_node(Stream *stream, const Graph *graph, const Node *node) {
    put(stream,
        &(FileNodeHead){node->hash,
                        node->check,
                        node->own,
                        node->move_count,
                        node->edge_count,
                        node->bucket,
                        node->trust,
                        {0}},
        sizeof(FileNodeHead));
    put(stream, node->priors, node->move_count);
    for (int i = 0; i < node->edge_count; i++) {
        const Edge *edge = &graph_edges(graph, node)[i];
        const Node *child = graph_child(graph, edge) ? graph_node(graph, edge->child) : &(Node){0};
        put(stream,
            &(FileEdge){child->hash,
                        child->check,
                        edge->visits,
                        edge->score,
                        child->bucket,
                        edge->by_table,
                        (int8_t)edge->lower,
                        (int8_t)edge->upper,
                        edge->move,
                        edge->prior,
                        {0}},
            sizeof(FileEdge));
    }
}

// Without a stream, it only counts.
static uint64_t put_nodes(Stream *stream, const Graph *graph) {
    uint64_t count = 0;
    for (uint32_t bucket = 0; bucket < graph->bucket_count; bucket++) {
        for (NodeId id = graph->buckets[bucket]; id; id = graph_node(graph, id)->next) {
            const bool is_kept = node_has_evaluation(graph_node(graph, id));
            if (is_kept && stream)
                put_node(stream, graph, graph_node(graph, id));
            count += is_kept;
        }
    }
    return count;
}

bool graph_save(const Graph *graph, uint64_t net_hash, const char *path, int64_t *count, Error *error) {
    FileHead head = {
        .net_hash = net_hash, .signature = graph->signature, .node_count = put_nodes(NULL, graph)};
    *count = (int64_t)head.node_count;
    if (!head.node_count)
        return FAIL(error, "there is no analysis to save, and %s is left as it was", path);
    Stream stream = {draft_open(path, error), 0};
    if (!stream.file)
        return false;
    memcpy(head.magic, MAGIC VERSION, sizeof head.magic);
    put(&stream, &head, sizeof head);
    put_nodes(&stream, graph);
    put(&stream, &(uint32_t){(uint32_t)stream.checksum}, sizeof(uint32_t));
    return draft_publish(stream.file, path, error);
}

static bool is_sound(Score score) {
    return fabsf(score.wl) <= 1.01F && fabsf(score.d) <= 1.01F && fabsf(score.m) < 1e9F;
}

static bool get_node(Stream *stream, FileNode *node) {
    const FileNodeHead *head = &node->head;
    bool ok = get(stream, &node->head, sizeof node->head) && head->move_count > 0 &&
              head->move_count <= MAX_MOVES && head->edge_count <= head->move_count && is_sound(head->own) &&
              head->trust > -TRUST_PER_VISIT && get(stream, node->priors, head->move_count) &&
              get(stream, node->edges, head->edge_count * sizeof(FileEdge));
    for (const FileEdge *edge = node->edges; ok && edge < node->edges + head->edge_count; edge++)
        ok = is_sound(edge->score) && OUTCOME_LOSS <= edge->lower && edge->lower <= edge->upper &&
             edge->upper <= OUTCOME_WIN;
    int taken = 0;
    for (int i = 0; ok && i < head->move_count; i++)
        taken += !node->priors[i];
    return ok && taken == head->edge_count;
}

static bool check_file(Stream *stream, const Graph *graph, uint64_t net_hash, FileHead *head, Error *error) {
    if (!get(stream, head, sizeof *head) || memcmp(head->magic, MAGIC, strlen(MAGIC)) != 0)
        return FAIL(error, "it is not a graph file");
    if (memcmp(head->magic, MAGIC VERSION, sizeof head->magic) != 0)
        return FAIL(error, "it is from a newer version of Leeward");
    FileNode node;
    uint64_t units = 1;
    uint32_t largest = 0;
    bool ok = true;
    for (uint64_t i = 0; ok && i < head->node_count; i++) {
        ok = get_node(stream, &node);
        const uint32_t own = ok ? graph_node_units(node.head.move_count) : 0;
        const uint32_t block = ok ? graph_block_units(node.head.edge_count, node.head.move_count) : 0;
        units += own + block;
        largest = MAX(largest, MAX(own, block));
    }
    const uint32_t expected = (uint32_t)stream->checksum;
    uint32_t checksum = 0;
    if (!ok || !get(stream, &checksum, sizeof checksum) || checksum != expected)
        return FAIL(error, feof(stream->file) ? "it is cut short" : "it is damaged");
    if (head->net_hash != net_hash)
        return FAIL(error, "it was made with another net");
    // The end of each region may be left empty.
    const uint64_t regions = graph->capacity >> graph->region_shift;
    const uint64_t usable = MAX(graph->capacity - regions * largest, 1);
    return units <= usable ||
           FAIL(error, "it needs a Hash of %d MB", (int)(units * (uint64_t)graph->megabytes / usable) + 1);
}

static NodeKey key_of(const FileNodeHead *head) {
    return (NodeKey){head->hash, head->check, head->bucket};
}

static bool add_node(Graph *graph, const FileNode *stored) {
    const NodeId id = graph_add(graph, key_of(&stored->head), stored->head.move_count);
    Node *node = graph_node(graph, id);
    if (!id || node_has_evaluation(node) || !graph_grow_edges(graph, node, stored->head.edge_count))
        return false;
    memcpy(node->priors, stored->priors, node->move_count);
    node_find_next_prior(node);
    node->own = stored->head.own;
    node->trust = stored->head.trust;
    node->state = NODE_LOADED;
    return true;
}

static bool fill_edges(Graph *graph, const FileNode *stored) {
    const NodeId id = graph_find(graph, key_of(&stored->head));
    const Node *node = graph_node(graph, id);
    if (!id || node->edge_count != stored->head.edge_count)
        return false;
    for (int i = 0; i < node->edge_count; i++) {
        const FileEdge *from = &stored->edges[i];
        Edge *edge = &graph_edges(graph, node)[i];
        *edge = (Edge){.visits = from->visits,
                       .score = from->score,
                       .by_table = from->by_table != 0,
                       .lower = from->lower,
                       .upper = from->upper,
                       .move = from->move,
                       .prior = from->prior};
        graph_link(graph, edge,
                   graph_find(graph, (NodeKey){from->child_hash, from->child_check, from->child_bucket}));
    }
    return true;
}

static bool for_each_node(Stream *stream, uint64_t count, Graph *graph,
                          bool (*visit)(Graph *, const FileNode *)) {
    FileNode node;
    bool ok = fseek(stream->file, sizeof(FileHead), SEEK_SET) == 0;
    for (uint64_t i = 0; ok && i < count; i++)
        ok = get_node(stream, &node) && visit(graph, &node);
    return ok;
}

// It reads the file three times, and so needs no memory beside the graph.
bool graph_load(Graph *graph, uint64_t net_hash, const char *path, int64_t *count, Error *error) {
    Stream stream = {fopen(path, "rb"), 0};
    FileHead head = {0};
    bool ok =
        stream.file ? check_file(&stream, graph, net_hash, &head, error) : FAIL(error, "%s", strerror(errno));
    if (ok) {
        graph_clear(graph);
        graph->signature = head.signature;
        ok = (for_each_node(&stream, head.node_count, graph, add_node) &&
              for_each_node(&stream, head.node_count, graph, fill_edges)) ||
             FAIL(error, "it changed while it was read, or holds a position twice");
        if (!ok)
            graph_clear(graph);
    }
    if (stream.file)
        fclose(stream.file);
    if (!ok)
        error_prefix(error, "cannot load the graph %s", path);
    *count = (int64_t)head.node_count;
    return ok;
}
