#include "mcts/search/select.h"

#include <assert.h>
#include <math.h>

#include "chess/progress.h"
#include "simd/quad.h"

// The moves-left term for endings such as king and rook against king. There every sound move has the same
// value, so the distance to mate must outweigh exploration.
static const MovesLeftParams MATING_ENDING = {
    .max_effect = 0.5F, .slope = 0.06F, .scaled_factor = 1, .draw_plies = 50};

// A bonus for a favoured root move, and a penalty for a proven loss. Each outweighs any value and any
// exploration term.
static const float FAVOUR = 1000, LAST_RESORT = 200;

// `edge` is NULL for the likeliest move that has no edge yet. The root has no such move.
static float prior_of(const Selector *selector, int index, const Edge *edge) {
    if (selector->root)
        return selector->root->priors[index];
    return prior_value(edge ? edge->prior : selector->node->next_prior);
}

// The value of the best root move that lets a draw be claimed, or 0 if none is better than a draw.
static float claim_discount(const Selector *selector, const Edge *edges) {
    float best = 0;
    for (int i = 0; i < selector->node->edge_count; i++) {
        if (selector->root->claimable[i] && edges[i].visits) {
            const MoveTerms terms = selector_terms(selector, i, &edges[i]);
            best = fmaxf(best, terms.q + terms.length_bonus);
        }
    }
    return best;
}

Selector selector_for(const SearchParams *params, const Graph *graph, const Node *node, const RootView *root,
                      const Position *position, bool has_moves_left) {
    const Edge *edges = graph_edges(graph, node);
    Selector selector = {
        .params = params,
        .node = node,
        .root = root,
        // A proven root is still searched, and needs its mean for that.
        .summary = node_summarize(node, edges, params->sticky_endgames && !root),
        .draw_score = position->side == WHITE ? params->draw_score : -params->draw_score,
    };
    uint32_t in_flight = 0;
    for (int i = 0; i < node->edge_count; i++) {
        selector.visited_policy += edges[i].visits ? prior_of(&selector, i, &edges[i]) : 0;
        in_flight += edges[i].in_flight;
    }

    const Score mean = selector.summary.score;
    const float visits = (float)selector.summary.visits;
    const Cpuct *cpuct = root && params->root_has_own_cpuct ? &params->root_cpuct : &params->cpuct;
    const Fpu *fpu = root && params->root_fpu.strategy != FPU_SAME ? &params->root_fpu : &params->fpu;
    // Visits in flight lower each move's bonus. Unless they also raise the bonus of all, a large batch goes
    // to whichever moves look best so far, as if there were no exploration.
    const float started = MAX(visits - 1, 1) + (params->explores_as_lc0 ? 0 : (float)in_flight);
    selector.exploration = (cpuct->init + cpuct->factor * logf(1 + visits / cpuct->base)) * sqrtf(started);
    if (fpu->strategy == FPU_ABSOLUTE)
        selector.first_play_value = fpu->value;
    else
        selector.first_play_value =
            mean.wl + selector.draw_score * mean.d - fpu->value * sqrtf(selector.visited_policy);
    Color winner = WHITE;
    if (params->finishes_endgames && is_mating_ending(position, &winner))
        selector.length = &MATING_ENDING;
    else if ((has_moves_left || params->finishes_endgames) && fabsf(mean.wl) > params->moves_left.threshold)
        selector.length = &params->moves_left;
    if (root && root->has_claims)
        selector.claim_discount = claim_discount(&selector, edges);
    return selector;
}

// The winner prefers short games, and the loser long ones.
static float length_bonus(const Selector *selector, float q, Score score) {
    const MovesLeftParams *p = selector->length;
    // How decided the game is: from 0 at the threshold, to 1 for a sure result.
    float x = fabsf(q);
    if (p->threshold > 0 && p->threshold < 1)
        x = fmaxf(0, x - p->threshold) / (1 - p->threshold);
    const Score mean = selector->summary.score;
    const float longer = CLAMP(p->slope * (score.m - mean.m + p->draw_plies * (score.d - mean.d)),
                               -p->max_effect, p->max_effect);
    const float sign = (float)((q > 0) - (q < 0));
    return -sign * longer * (p->constant_factor + x * (p->scaled_factor + x * p->quadratic_factor));
}

ALWAYS_INLINE MoveTerms terms_of(const Selector *selector, int index, const Edge *edge) {
    MoveTerms terms = {selector->first_play_value, 0,
                       selector->exploration * prior_of(selector, index, edge)};
    if (edge && edge->visits) {
        const Score score = selector->root ? root_score(edge) : edge->score;
        terms.q = score.wl + selector->draw_score * score.d;
        if (selector->length)
            terms.length_bonus = length_bonus(selector, terms.q, score);
        if (edge->upper == OUTCOME_LOSS)
            terms.weight = 0;
        if (selector->root && selector->root->claimable[index])
            terms.q -= selector->claim_discount;
    }
    return terms;
}

MoveTerms selector_terms(const Selector *selector, int index, const Edge *edge) {
    return terms_of(selector, index, edge);
}

// The part of the PUCT score that does not fall with visits. A proven loss is put last: in a lost position an
// untried move starts below -1, and would otherwise never get a turn before it.
ALWAYS_INLINE float value_of(const Selector *selector, MoveTerms terms, const Edge *edge) {
    const bool is_last_resort = edge && edge->upper == OUTCOME_LOSS && selector->params->sticky_endgames;
    return terms.q + terms.length_bonus - (is_last_resort ? LAST_RESORT : 0);
}

static float root_preference(const RootView *root, int index) {
    if (!is_searchable(root, index))
        return -INFINITY;
    if (root->favoured[index])
        return FAVOUR;
    return root->pruned[index] ? -INFINITY : 0;
}

// A float would stop counting single visits at 16 million.
static int64_t started_visits(const Edge *edge) {
    return (int64_t)edge->visits + edge->in_flight;
}

// The PUCT scores of a node's moves while visits are shared out: puct = value + weight / (1 + started).
typedef struct MoveScores {
    int count;
    float value[MAX_MOVES], weight[MAX_MOVES], puct[MAX_MOVES + 4];
    int64_t started[MAX_MOVES];
} MoveScores;

// Adds the moves that are not in `scores` yet. Moves without an edge all have the same value, so of those
// only the likeliest can lead, and only it is added.
static void score_new_moves(MoveScores *scores, const Selector *selector, const Edge *edges,
                            uint32_t *shares) {
    const Node *node = selector->node;
    const RootView *root = selector->root;
    for (int i = scores->count; i < MIN(node->edge_count + 1, node->move_count); i = ++scores->count) {
        const Edge *edge = i < node->edge_count ? &edges[i] : NULL;
        const MoveTerms terms = terms_of(selector, i, edge);
        scores->value[i] = value_of(selector, terms, edge) + (root ? root_preference(root, i) : 0);
        scores->weight[i] = terms.weight;
        scores->started[i] = edge ? started_visits(edge) : 0;
        scores->puct[i] = scores->value[i] + terms.weight / (float)(1 + scores->started[i]);
        shares[i] = 0;
    }
    for (int i = 0; i < 4; i++) // So that the scores can be read four at a time.
        scores->puct[scores->count + i] = -INFINITY;
}

// The best move, and how many of `visits` it takes before the runner-up passes it.
static int find_leader(const MoveScores *scores, uint32_t visits, uint32_t *lead) {
    assert(scores->count > 0);
    // Each of four SIMD lanes finds the best and second best of every fourth score.
    Floats firsts = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    Floats seconds = firsts;
    Ints places = {0, 1, 2, 3};
    Ints here = places;
    for (int i = 0; i < scores->count; i += 4, here += 4) {
        const Floats four = floats_load(scores->puct + i);
        seconds = floats_max(seconds, floats_min(four, firsts));
        places = ints_choose(four > firsts, here, places);
        firsts = floats_max(four, firsts);
    }
    // Merge the lanes: each with the one two away, and then with its neighbour. Of equal scores the earlier
    // move wins.
    for (int distance = 2; distance; distance--) {
#define ACROSS(v)                                                                                            \
    { (v)[distance], (v)[1 ^ distance], (v)[2 ^ distance], (v)[3 ^ distance] }
        const Floats rivals = ACROSS(firsts);
        const Floats rival_seconds = ACROSS(seconds);
        const Ints rival_places = ACROSS(places);
#undef ACROSS
        seconds = floats_max(floats_max(seconds, rival_seconds), floats_min(rivals, firsts));
        places = ints_choose((rivals > firsts) | ((rivals == firsts) & (rival_places < places)), rival_places,
                             places);
        firsts = floats_max(rivals, firsts);
    }
    const int best = places[0];
    const float runner_up = seconds[0];
    // The leader's score falls towards its value with each visit. Solve for where it meets the runner-up's.
    *lead = visits;
    if (visits > 1 && scores->value[best] < runner_up) {
        const float room =
            scores->weight[best] / (runner_up - scores->value[best]) - (float)scores->started[best];
        *lead = (uint32_t)CLAMP(room, 1, (float)visits);
    }
    return best;
}

// Most nodes of a descent get one visit, for which one pass over the edges is enough.
static int best_for_one_visit(const Selector *selector, const Edge *edges) {
    const Node *node = selector->node;
    int best = node->edge_count;
    float best_puct = -INFINITY;
    if (node->edge_count < node->move_count) {
        const MoveTerms terms = terms_of(selector, best, NULL);
        best_puct = terms.q + terms.weight;
    }
    for (int i = node->edge_count - 1; i >= 0; i--) {
        const MoveTerms terms = terms_of(selector, i, &edges[i]);
        const float puct =
            value_of(selector, terms, &edges[i]) + terms.weight / (float)(1 + started_visits(&edges[i]));
        best = puct >= best_puct ? i : best;
        best_puct = MAX(puct, best_puct);
    }
    return best;
}

int selector_allot(const Selector *selector, Graph *graph, Node *node, LazyMoves *moves, uint32_t visits,
                   uint32_t shares[MAX_MOVES]) {
    if (visits == 1 && !selector->root) {
        const int best = best_for_one_visit(selector, graph_edges(graph, node));
        if (best == node->edge_count && !graph_open_edges(graph, node, best + 1, moves))
            return 0;
        graph_edges(graph, node)[best].in_flight++;
        memset(shares, 0, (size_t)best * sizeof *shares);
        shares[best] = 1;
        return best + 1;
    }
    MoveScores scores;
    scores.count = 0;
    while (visits) {
        if (scores.count < MIN(node->edge_count + 1, node->move_count))
            score_new_moves(&scores, selector, graph_edges(graph, node), shares);
        uint32_t lead = 0;
        const int best = find_leader(&scores, visits, &lead);
        if (best == node->edge_count) {
            if (!graph_open_edges(graph, node, best + 1, moves))
                break;
            lead = 1; // The runner-up may be the next move without an edge, which has no score yet.
        }
        graph_edges(graph, node)[best].in_flight += lead;
        shares[best] += lead;
        visits -= lead;
        scores.started[best] += lead;
        scores.puct[best] = scores.value[best] + scores.weight[best] / (float)(1 + scores.started[best]);
    }
    return MIN(scores.count, node->edge_count);
}
