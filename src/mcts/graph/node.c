#include "mcts/graph/node.h"

#include <math.h>

#include "base/random.h"
#include "chess/movegen.h"

NodeKey node_key(const Game *game) {
    const GameEntry *entry = game_last(game);
    const int clock = MIN(entry->position.clock, FIFTY_MOVE_PLIES + 1);
    return (NodeKey){
        .hash = entry->position.key ^ entry->twice_seen ^ entry->path,
        .check = (uint32_t)hash_mix(position_occupied(&entry->position)),
        .bucket = (uint8_t)(clock < EXACT_CLOCK ? clock / CLOCK_BUCKET_PLIES : clock),
        .clock = (uint8_t)clock,
    };
}

// Any shared bucket will do for a link. Paths with different counters reach a shared node, and an exact match
// would have its edges switch back and forth between two children.
bool node_serves(const Node *node, NodeKey key) {
    return node->hash == key.hash && node->check == key.check &&
           (node->bucket == key.bucket || MAX(node->bucket, key.bucket) < EXACT_CLOCK ||
            node->bucket == PINNED_BUCKETS + key.clock);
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
    Move move = node->likeliest;
    if (move == NO_MOVE)
        move = lazy_moves(moves)->moves[place - node->priors];
    const Edge edge = fresh_edge(move, *place);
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

// The summary of a node whose outcome is proven. Its length is the winner's shortest way or the loser's
// longest, where a way through a tablebase counts as longer than any mate. A win needs room on the 50-move
// counter for its one move, and a loss for every move.
static Summary summarize_proof(const Node *node, const Edge *edges, int outcome) {
    const Edge *chosen = edges;
    float best = -INFINITY;
    uint8_t widest = 0;
    for (const Edge *edge = edges; edge < edges + node->edge_count; edge++) {
        const float length = edge->score.m + (edge->by_table ? 1e4F : 0);
        const float appeal = outcome == OUTCOME_LOSS ? length : -length;
        if (edge->lower == outcome && edge->upper == outcome && appeal > best) {
            best = appeal;
            chosen = edge;
        }
        widest = MAX(widest, edge->span);
    }
    Summary summary = proven_summary(outcome, chosen->score.m + 1, chosen->by_table);
    summary.bounds.span = outcome == OUTCOME_LOSS ? widest : chosen->span;
    return summary;
}

Summary node_summarize(const Node *node, const Edge *edges, bool proofs) {
    Bounds bounds = {.lower = OUTCOME_LOSS, .upper = OUTCOME_LOSS};
    if (node->edge_count < node->move_count) // A move that has not been tried could win.
        bounds.upper = OUTCOME_WIN;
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

// The count saturates, since a position that many parents share can get more visits than any search's root.
static void count_visits(Edge *edge, uint32_t visits) {
    edge->visits += MIN(visits, UINT32_MAX - edge->visits);
}

static void move_towards(Edge *edge, Score target, float rate) {
    edge->score.wl = rate * target.wl + (1 - rate) * edge->score.wl;
    edge->score.d = rate * target.d + (1 - rate) * edge->score.d;
    edge->score.m = rate * target.m + (1 - rate) * edge->score.m;
}

// The part of a child's bounds that its parent may keep. `clock` is the child's 50-move counter.
static Bounds bounds_to_keep(const Summary *child, int clock) {
    // Another path, with a lower counter, may have proven the child since this visit passed through it.
    if (clock <= FIFTY_MOVE_PLIES && clock + child->bounds.span > FIFTY_MOVE_PLIES)
        return UNBOUNDED;
    // Here a draw may rest on the 50-move rule, and the parent is shared with lower counters.
    const bool is_game_over = is_proven(child->bounds) && child->score.m == 0;
    if (clock == EXACT_CLOCK && !is_decisive(child->bounds) && !is_game_over)
        return UNBOUNDED;
    return child->bounds;
}

// A proof gives way only to a shorter mate.
static bool keeps_proof(const Edge *edge, Bounds bounds, float plies) {
    if (!is_proven(edge_bounds(edge)))
        return false;
    return !is_decisive(bounds) || bounds.by_table || (!edge->by_table && plies >= edge->score.m);
}

void edge_set_span(Node *node, Edge *edge, int span) {
    edge->span = (uint8_t)span;
    if (edge->span > atomic_load_explicit(&node->span, memory_order_relaxed))
        atomic_store_explicit(&node->span, edge->span, memory_order_relaxed);
}

void edge_absorb(Node *node, Edge *edge, const Summary *child, int clock, uint32_t visits) {
    const Bounds bounds = bounds_to_keep(child, clock);
    count_visits(edge, visits);
    if (keeps_proof(edge, bounds, child->score.m))
        return;
    // The edge takes its child's value, unless it has seen more than the child has: when the child was
    // dropped to free memory, or some visits ended in a repetition.
    const uint32_t weight = MAX(child->visits, visits);
    float rate = 1;
    if (!is_proven(child->bounds) && weight < edge->visits)
        rate = (float)weight / (float)edge->visits;
    move_towards(edge, (Score){-child->score.wl, child->score.d, child->score.m}, rate);
    edge->lower = -bounds.upper;
    edge->upper = -bounds.lower;
    edge->by_table = bounds.by_table;
    // The 50-move rule has no say in the rest of a proof after a move that resets the counter, nor where the
    // host has played on beyond it.
    const bool counter_runs_on = clock > 0 && clock <= FIFTY_MOVE_PLIES;
    if (is_decisive(bounds))
        edge_set_span(node, edge, counter_runs_on ? bounds.span + 1 : 1);
}

void edge_absorb_repetition(Edge *edge, int cycle) {
    count_visits(edge, 1);
    // The draw weighs at least an eighth, since the edge's earlier visits may stem from a root where this was
    // no repetition.
    const uint32_t remembered_visits = 8;
    if (!is_proven(edge_bounds(edge)))
        move_towards(edge, (Score){0, 1, (float)cycle}, 1 / (float)MIN(edge->visits, remembered_visits));
}
