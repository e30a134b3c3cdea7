#include "mcts/node.h"

#include <math.h>

#include "base/random.h"
#include "chess/movegen.h"

// Below EXACT_CLOCK, counters in one bucket share a node. From there on the 50-move rule is within the
// search's reach, and each has its own.
enum { CLOCK_BUCKET_PLIES = 8, EXACT_CLOCK = 80 };

NodeKey node_key(const Game *game) {
    const GameEntry *entry = game_last(game);
    const int clock = MIN(entry->position.clock, FIFTY_MOVE_PLIES + 1);
    return (NodeKey){
        .hash = entry->position.key ^ entry->twice_seen ^ entry->path,
        .check = (uint32_t)hash_mix(position_occupied(&entry->position)),
        .bucket = (uint8_t)(clock < EXACT_CLOCK ? clock / CLOCK_BUCKET_PLIES : clock),
    };
}

// Paths with different counters reach a shared node, and would have its edges switch between two children.
bool node_serves(const Node *node, NodeKey key) {
    return node->hash == key.hash && node->check == key.check &&
           (node->bucket == key.bucket || MAX(node->bucket, key.bucket) < EXACT_CLOCK);
}

const MoveList *lazy_moves(LazyMoves *moves) {
    if (!moves->list.count)
        generate_moves(moves->position, &moves->list);
    return &moves->list;
}

static Prior pack_prior(float prior) {
    const int32_t bits = (int32_t)bits_of_float(prior);
    return (Prior)CLAMP((bits - PRIOR_BIAS + (1 << (PRIOR_SHIFT - 1))) >> PRIOR_SHIFT, 1, UINT8_MAX);
}

void node_find_next_prior(Node *node) {
    Prior largest = 0;
    for (int i = 0; i < node->move_count; i++)
        largest = MAX(largest, node->priors[i]);
    node->next_prior = largest;
}

static Prior *next_prior_place(Node *node) {
    return memchr(node->priors, node->next_prior, node->move_count);
}

void node_set_evaluation(Node *node, Score own, const Move *moves, const float *priors) {
    const int count = node->move_count;
    Prior *restrict packed = node->priors;
    for (int i = 0; i < count; i++)
        packed[i] = pack_prior(priors[i]);
    node_find_next_prior(node);
    node->likeliest = moves[next_prior_place(node) - node->priors];
    node->own = own;
    node->state = NODE_READY;
}

// Each legal move has either a prior or one edge.
static bool has_moves(const Node *node, const Edge *edges, const MoveList *moves) {
    bool has_edge[MAX_MOVES] = {false};
    bool agrees = node->move_count == moves->count;
    for (int i = 0; agrees && i < node->edge_count; i++) {
        const int index = move_list_find(moves, edges[i].move);
        agrees = index >= 0 && !node->priors[index] && !has_edge[index];
        has_edge[MAX(index, 0)] = true;
    }
    return agrees;
}

bool node_is_playable(Node *node, const Edge *edges, LazyMoves *moves) {
    if (node->state == NODE_LOADED && has_moves(node, edges, lazy_moves(moves)))
        node->state = NODE_READY;
    return node->state == NODE_READY;
}

Edge node_take_move(Node *node, LazyMoves *moves) {
    Prior *place = next_prior_place(node);
    const Edge edge = fresh_edge(
        node->likeliest ? node->likeliest : lazy_moves(moves)->moves[place - node->priors], *place);
    node->likeliest = NO_MOVE;
    *place = 0;
    node_find_next_prior(node);
    return edge;
}

// The weight falls as the error grows, and is 1 at an error that is usual in a middlegame.
int8_t trust_for_error(float error) {
    const float usual_error = 0.1F;
    const float weight = error > 0 ? CLAMP(usual_error / sqrtf(error), 0.25F, 4) : 1;
    return (int8_t)((weight - 1) * TRUST_PER_VISIT);
}

// The winner takes the shortest way, and the loser the longest. A way through a tablebase is longer than any
// mate.
static Summary summarize_proof(const Node *node, const Edge *edges, int outcome) {
    const Edge *chosen = edges;
    float best = -INFINITY;
    for (const Edge *edge = edges; edge < edges + node->edge_count; edge++) {
        const float length = edge->score.m + (edge->by_table ? 1e4F : 0);
        const float appeal = outcome == OUTCOME_LOSS ? length : -length;
        if (edge->lower == outcome && edge->upper == outcome && appeal > best) {
            best = appeal;
            chosen = edge;
        }
    }
    return proven_summary(outcome, chosen->score.m + 1, chosen->by_table);
}

Summary node_summarize(const Node *node, const Edge *edges, bool proofs) {
    Bounds bounds = {OUTCOME_LOSS, node->edge_count < node->move_count ? OUTCOME_WIN : OUTCOME_LOSS, false};
    const float extra = (float)node->trust / TRUST_PER_VISIT;
    Score sum = {(1 + extra) * node->own.wl, (1 + extra) * node->own.d, (1 + extra) * node->own.m};
    uint64_t visits = 1;
    for (const Edge *edge = edges; edge < edges + node->edge_count; edge++) {
        const float weight = (float)edge->visits;
        visits += edge->visits;
        sum.wl += weight * edge->score.wl;
        sum.d += weight * edge->score.d;
        sum.m += weight * (edge->score.m + 1);
        bounds.lower = MAX(bounds.lower, edge->lower);
        bounds.upper = MAX(bounds.upper, edge->upper);
    }
    const float share = 1 / ((float)(int64_t)visits + extra);
    Summary summary = {{sum.wl * share, sum.d * share, sum.m * share}, proofs ? bounds : UNBOUNDED, 0};
    if (is_proven(summary.bounds))
        summary = summarize_proof(node, edges, bounds.lower);
    summary.visits = (uint32_t)MIN(visits, UINT32_MAX);
    return summary;
}

// A position that many parents share can be visited more often than any search's root.
static void count_visits(Edge *edge, uint32_t visits) {
    edge->visits += MIN(visits, UINT32_MAX - edge->visits);
}

static void move_towards(Edge *edge, Score target, float rate) {
    edge->score.wl = rate * target.wl + (1 - rate) * edge->score.wl;
    edge->score.d = rate * target.d + (1 - rate) * edge->score.d;
    edge->score.m = rate * target.m + (1 - rate) * edge->score.m;
}

void edge_absorb(Edge *edge, const Summary *child, uint32_t visits) {
    count_visits(edge, visits);
    if (is_proven(edge_bounds(edge)) && !is_proven(child->bounds))
        return; // Another thread's visit has overtaken this one.
    // The edge takes its child's value, unless it has seen more than the child has: when the child was
    // dropped to free memory, or some visits ended in a repetition.
    const uint32_t weight = MAX(child->visits, visits);
    const float rate =
        is_proven(child->bounds) || weight >= edge->visits ? 1 : (float)weight / (float)edge->visits;
    move_towards(edge, (Score){-child->score.wl, child->score.d, child->score.m}, rate);
    edge->lower = -child->bounds.upper;
    edge->upper = -child->bounds.lower;
    edge->by_table = child->bounds.by_table;
}

void edge_absorb_repetition(Edge *edge, int cycle) {
    count_visits(edge, 1);
    // A short memory, since the edge's earlier visits may stem from a root where this was no repetition.
    const uint32_t remembered_visits = 8;
    if (!is_proven(edge_bounds(edge)))
        move_towards(edge, (Score){0, 1, (float)cycle}, 1 / (float)MIN(edge->visits, remembered_visits));
}
