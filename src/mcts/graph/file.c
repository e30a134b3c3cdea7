#include "mcts/graph/file.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <zlib.h>

#define MAGIC "leeward graph "
#define VERSION "2\n"
#define FIRST_VERSION "1\n"

// The file has structs of its own, so that the graph's layout in memory is free to change.
typedef struct FileHead {
    char magic[16];
    uint64_t net_hash, settings_hash, node_count;
    GraphSettings settings; // Version 1 ends before these, and has their hash instead.
} FileHead;

typedef struct FileEdge {
    uint64_t child_hash;
    uint32_t child_check, visits;
    Score score;
    uint8_t child_bucket, by_table;
    int8_t lower, upper;
    Move move;
    Prior prior;
    uint8_t span; // Since version 2.
    uint8_t unused[4];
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

_Static_assert(sizeof(FileHead) == 72 && sizeof(FileEdge) == 40 && sizeof(FileNodeHead) == 32,
               "the format fixes them");

typedef struct FileNode {
    FileNodeHead head;
    Prior priors[MAX_MOVES];
    FileEdge edges[MAX_MOVES];
} FileNode;

// An open graph file, with the checksum of all that has been written to it or read from it.
typedef struct CheckedFile {
    FILE *file;
    uLong checksum;
    bool is_first_version;
} CheckedFile;

static void put(CheckedFile *stream, const void *data, size_t size) {
    stream->checksum = crc32_z(stream->checksum, data, size);
    fwrite(data, 1, size, stream->file);
}

static bool get(CheckedFile *stream, void *data, size_t size) {
    const size_t count = fread(data, 1, size, stream->file);
    stream->checksum = crc32_z(stream->checksum, data, count);
    return count == size;
}

static void put_node(CheckedFile *stream, const Graph *graph, const Node *node) {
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
                        edge->span,
                        {0}},
            sizeof(FileEdge));
    }
}

// Writes the nodes that have an evaluation, and returns their number. With a NULL stream it only counts them.
static uint64_t put_nodes(CheckedFile *stream, const Graph *graph) {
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

bool graph_has_evaluations(const Graph *graph) {
    for (uint32_t bucket = 0; bucket < graph->bucket_count && !graph_is_empty(graph); bucket++)
        for (NodeId id = graph->buckets[bucket]; id; id = graph_node(graph, id)->next)
            if (node_has_evaluation(graph_node(graph, id)))
                return true;
    return false;
}

GraphStamp graph_write(const Graph *graph, uint64_t net_hash, FILE *file) {
    FileHead head = {.net_hash = net_hash, .node_count = put_nodes(NULL, graph), .settings = graph->settings};
    CheckedFile stream = {.file = file};
    memcpy(head.magic, MAGIC VERSION, sizeof head.magic);
    put(&stream, &head, sizeof head);
    put_nodes(&stream, graph);
    const GraphStamp stamp = {(int64_t)head.node_count, (uint32_t)stream.checksum};
    put(&stream, &stamp.checksum, sizeof stamp.checksum);
    return stamp;
}

// Version 1 does not say what room a proof needs on the 50-move counter. A mate needs no more than its
// length. A tablebase's proof has no length to go by, and is kept for the counters of its own bucket. A draw
// in a shared node may have come from a higher counter, so it is left to be proven again.
static void migrate_edge(FileEdge *edge, int bucket) {
    const bool is_shared = bucket < EXACT_CLOCK;
    const int highest_clock = is_shared ? (bucket + 1) * CLOCK_BUCKET_PLIES - 1 : bucket;
    const int most = edge->by_table || !is_shared ? FIFTY_MOVE_PLIES - highest_clock : FIFTY_MOVE_PLIES;
    const bool is_proof = edge->lower == edge->upper;
    edge->span = 0;
    if (is_proof && edge->lower != OUTCOME_DRAW) {
        edge->span = (uint8_t)MAX(MIN((int)edge->score.m + 1, most), 1);
    } else if (is_shared && !(is_proof && (edge->score.m == 0 || edge->by_table))) {
        edge->lower = OUTCOME_LOSS;
        edge->upper = OUTCOME_WIN;
    }
}

static bool is_sound(Score score) {
    return fabsf(score.wl) <= 1.01F && fabsf(score.d) <= 1.01F && fabsf(score.m) < 1e9F;
}

static bool get_node(CheckedFile *stream, FileNode *node) {
    const FileNodeHead *head = &node->head;
    bool ok = get(stream, &node->head, sizeof node->head) && head->move_count > 0 &&
              head->move_count <= MAX_MOVES && head->edge_count <= head->move_count && is_sound(head->own) &&
              head->trust > -TRUST_PER_VISIT && get(stream, node->priors, head->move_count) &&
              get(stream, node->edges, head->edge_count * sizeof(FileEdge));
    for (FileEdge *edge = node->edges; ok && edge < node->edges + head->edge_count; edge++) {
        ok = is_sound(edge->score) && OUTCOME_LOSS <= edge->lower && edge->lower <= edge->upper &&
             edge->upper <= OUTCOME_WIN && edge->span <= FIFTY_MOVE_PLIES + 1;
        if (ok && stream->is_first_version)
            migrate_edge(edge, head->bucket);
    }
    int taken = 0;
    for (int i = 0; ok && i < head->move_count; i++)
        taken += !node->priors[i];
    return ok && taken == head->edge_count;
}

static bool get_head(CheckedFile *stream, FileHead *head, Error *error) {
    if (!get(stream, head, offsetof(FileHead, settings)) || memcmp(head->magic, MAGIC, strlen(MAGIC)) != 0)
        return FAIL(error, "it is not a graph file");
    stream->is_first_version = memcmp(head->magic, MAGIC FIRST_VERSION, sizeof head->magic) == 0;
    if (stream->is_first_version)
        return true;
    if (memcmp(head->magic, MAGIC VERSION, sizeof head->magic) != 0)
        return FAIL(error, "it is from a newer version of Leeward");
    return get(stream, &head->settings, sizeof head->settings) || FAIL(error, "it is cut short");
}

static bool check_settings(const CheckedFile *stream, FileHead *head, const SearchParams *params,
                           Error *error) {
    if (stream->is_first_version && !graph_settings_from_hash(head->settings_hash, params, &head->settings))
        return FAIL(error, "it was made with other settings, of contempt or several of PolicyTemperature, "
                           "HistoryFill, StickyEndgames and FinishEndgames; its format does not say which");
    Error differences;
    return graph_settings_allow(&head->settings, params, &differences) ||
           FAIL(error, "it was made with %s", differences.message);
}

// The first pass: whether the file is whole, was made with this net, and fits into the graph.
static bool check_body(CheckedFile *stream, const Graph *graph, uint64_t net_hash, const FileHead *head,
                       GraphStamp *stamp, Error *error) {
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
    *stamp = (GraphStamp){(int64_t)head->node_count, checksum};
    if (head->net_hash != net_hash)
        return FAIL(error, "it was made with another net");
    // The end of each region may be left empty.
    const uint64_t regions = graph->capacity >> graph->region_shift;
    const uint64_t usable = MAX(graph->capacity - regions * largest, 1);
    return units <= usable ||
           FAIL(error, "it needs a Hash of %d MB", (int)(units * (uint64_t)graph->megabytes / usable) + 1);
}

static NodeKey key_of(const FileNodeHead *head) {
    return (NodeKey){head->hash, head->check, head->bucket, 0};
}

// The second pass adds the nodes.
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

// The third pass fills in the edges, which can now find their children.
static bool fill_edges(Graph *graph, const FileNode *stored) {
    const NodeId id = graph_find(graph, key_of(&stored->head));
    Node *node = graph_node(graph, id);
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
        edge_set_span(node, edge, from->span);
        graph_link(graph, edge,
                   graph_find(graph, (NodeKey){from->child_hash, from->child_check, from->child_bucket, 0}));
    }
    return true;
}

static bool for_each_node(CheckedFile *stream, uint64_t count, Graph *graph,
                          bool (*visit)(Graph *, const FileNode *)) {
    FileNode node;
    const long start = stream->is_first_version ? offsetof(FileHead, settings) : sizeof(FileHead);
    bool ok = fseek(stream->file, start, SEEK_SET) == 0;
    for (uint64_t i = 0; ok && i < count; i++)
        ok = get_node(stream, &node) && visit(graph, &node);
    return ok;
}

// It reads the file three times, and so needs no memory beside the graph.
bool graph_load(Graph *graph, uint64_t net_hash, const SearchParams *params, const char *path,
                GraphStamp *stamp, Error *error) {
    CheckedFile stream = {.file = fopen(path, "rb")};
    FileHead head = {0};
    bool ok = (stream.file || FAIL(error, "%s", strerror(errno))) && get_head(&stream, &head, error) &&
              check_body(&stream, graph, net_hash, &head, stamp, error) &&
              check_settings(&stream, &head, params, error);
    if (ok) {
        graph_clear(graph);
        graph->settings = head.settings;
        ok = (for_each_node(&stream, head.node_count, graph, add_node) &&
              for_each_node(&stream, head.node_count, graph, fill_edges)) ||
             FAIL(error, "it changed while it was read, or holds a position twice; the graph is emptied");
        if (!ok)
            graph_clear(graph);
    }
    if (stream.file)
        fclose(stream.file);
    if (!ok)
        error_prefix(error, "cannot load the graph %s", path);
    return ok;
}

bool graph_read_stamp(const char *path, GraphStamp *stamp) {
    CheckedFile stream = {.file = fopen(path, "rb")};
    if (!stream.file)
        return false;
    FileHead head = {0};
    Error unused;
    const bool ok = get_head(&stream, &head, &unused) &&
                    fseeko(stream.file, -(off_t)sizeof stamp->checksum, SEEK_END) == 0 &&
                    get(&stream, &stamp->checksum, sizeof stamp->checksum);
    stamp->nodes = (int64_t)head.node_count;
    fclose(stream.file);
    return ok;
}
