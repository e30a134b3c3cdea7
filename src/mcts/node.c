#include "mcts/node.h"

#include <math.h>

#include "base/random.h"
#include "simd/quad.h"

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

static uint16_t pack_prior(float prior) {
    const int32_t bits = (int32_t)bits_of_float(prior);
    return (uint16_t)(MAX(bits - PRIOR_BIAS + (1 << (PRIOR_SHIFT - 1)), 0) >> PRIOR_SHIFT);
}

// A move's place is the number of moves before it. Counting has no branch to mispredict, as sorting has.
void node_set_evaluation(Node *node, Score own, const float *priors) {
    const int count = node->move_count;
    NodeMove entries[MAX_MOVES];
    int32_t keys[MAX_MOVES + 4];
    for (int i = 0; i < count; i++) {
        entries[i] = (NodeMove){node->moves[i].move, pack_prior(priors[i])};
        keys[i] = (entries[i].prior + 1) * MAX_MOVES - i;
    }
    memset(keys + count, 0, 4 * sizeof *keys);
    for (int first = 0; first < count; first += 4) {
        const Ints four = ints_load(keys + first);
        Ints places = {0};
        for (int other = 0; other < count; other++)
            places -= four < keys[other];
        for (int i = 0; i < MIN(4, count - first); i++)
            node->moves[places[i]] = entries[first + i];
    }
    node->own = own;
    node->state = NODE_READY;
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
    Score sum = node->own;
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
    const float share = 1 / (float)(int64_t)visits;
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
