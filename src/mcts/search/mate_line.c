#include "mcts/search/mate_line.h"

#include "chess/movegen.h"

static Edge *find_edge(const Graph *graph, const Node *node, Move move) {
    for (int i = 0; i < node->edge_count; i++)
        if (graph_edges(graph, node)[i].move == move)
            return &graph_edges(graph, node)[i];
    return NULL;
}

// A position of a line, and the mate that the edge into it says is there.
typedef struct ExpectedMate {
    MoveList moves;
    int clock;
    int outcome, plies; // For its side to move.
} ExpectedMate;

static bool edge_delivers(const Edge *edge, const ExpectedMate *expected) {
    return edge->lower == expected->outcome && edge->upper == expected->outcome && !edge->by_table &&
           (int)edge->score.m + 1 == expected->plies && expected->clock + edge->span <= FIFTY_MOVE_PLIES &&
           move_list_find(&expected->moves, edge->move) >= 0;
}

// Looks in the node for a move that delivers the expected mate. If there is one, it returns WALK_MATES, and
// *next is its edge.
static WalkEnd read_node(const Graph *graph, NodeId id, const ExpectedMate *expected, Edge *next) {
    Node *node = graph_node(graph, id);
    const Edge *edges = graph_edges(graph, node);
    WalkEnd end = WALK_GAP;
    spin_lock(&node->lock);
    const Summary summary = node_summarize(node, edges, true);
    if (is_proven(summary.bounds) && summary.bounds.lower == expected->outcome && !summary.bounds.by_table &&
        (int)summary.score.m < expected->plies && expected->clock + summary.bounds.span <= FIFTY_MOVE_PLIES)
        end = WALK_OUTDATED;
    for (int i = 0; i < node->edge_count; i++) {
        if (edge_delivers(&edges[i], expected) && (end != WALK_MATES || edges[i].visits > next->visits)) {
            *next = edges[i];
            end = WALK_MATES;
        }
    }
    spin_unlock(&node->lock);
    return end;
}

// The proof was made in the linked node. That may have another key than the position has in this game, when
// other positions have been repeated here, so each of the two is tried.
static WalkEnd step_on(const Graph *graph, const Game *line, const ExpectedMate *expected, Edge *edge,
                       NodeId *id) {
    NodeKey key = node_key(line);
    const NodeId linked = graph_child(graph, edge);
    const NodeId candidates[] = {linked && graph_node(graph, linked)->check == key.check ? linked : 0,
                                 graph_follow(graph, 0, &key)};
    for (int i = 0; i < COUNT_OF(candidates); i++) {
        *id = candidates[i];
        const WalkEnd end = *id ? read_node(graph, *id, expected, edge) : WALK_GAP;
        if (end != WALK_GAP)
            return end;
    }
    return WALK_GAP;
}

MateWalk mate_line_walk(Search *search, Move first) {
    Game *line = &search->reading.line;
    Node *root = root_node(search);
    spin_lock(&root->lock);
    Edge edge = *find_edge(search->work.graph, root, first);
    spin_unlock(&root->lock);
    MateWalk walk = {.plies = (int)edge.score.m + 1, .last_child = search->work.root};
    ExpectedMate expected = {.outcome = edge.lower};
    do {
        walk.last_parent = walk.last_child;
        game_push(line, walk.moves[walk.length++] = edge.move);
        const Position *position = game_position(line);
        generate_moves(position, &expected.moves);
        expected.clock = walk.last_clock = position->clock;
        expected.outcome = -expected.outcome;
        expected.plies = walk.plies - walk.length;
        if (expected.plies <= 0 && !expected.moves.count && position_checkers(position, position->side))
            break;
        if (expected.plies <= 0 || walk.length == MAX_PV_LENGTH || game_is_drawn_by_rule(line))
            walk.end = WALK_BLOCKED;
        else
            walk.end = step_on(search->work.graph, line, &expected, &edge, &walk.last_child);
    } while (walk.end == WALK_MATES);
    line->count = search->setup.game.count;
    return walk;
}

void mate_line_update(Search *search, const MateWalk *walk) {
    const Graph *graph = search->work.graph;
    const Node *child = graph_node(graph, walk->last_child);
    const Summary summary = node_summarize(child, graph_edges(graph, child), true);
    Node *parent = graph_node(graph, walk->last_parent);
    Edge *edge = find_edge(graph, parent, walk->moves[walk->length - 1]);
    graph_link(graph, edge, walk->last_child);
    edge_absorb(parent, edge, &summary, walk->last_clock, 0);
}

// A position of a mate needs no net: its value is known, and the line's move is the one to try.
static NodeId node_for(Search *search, const Game *path, Score own, Move move, LazyMoves *moves) {
    Graph *graph = search->work.graph;
    const MoveList *legal = lazy_moves(moves);
    NodeKey key = node_key(path);
    NodeId id = path->count == search->setup.game.count ? search->work.root : graph_follow(graph, 0, &key);
    if (!id && !(id = graph_add(graph, key, legal->count)))
        return 0;
    Node *node = graph_node(graph, id);
    if (node->state == NODE_ABANDONED) {
        float priors[MAX_MOVES];
        for (int i = 0; i < legal->count; i++)
            priors[i] = 0.5F / (float)legal->count + (legal->moves[i] == move ? 0.5F : 0);
        node_set_evaluation(node, own, legal->moves, priors);
    }
    return node_is_playable(node, graph_edges(graph, node), moves) ? id : 0;
}

// Stores the rest of a line, from the last position of `path`. `outcome` is for the player of its first move.
// Returns that position's node, or 0 if there is none.
static NodeId store_from(Search *search, Game *path, const Move *line, int plies, int outcome) {
    if (!plies)
        return 0;
    LazyMoves moves;
    lazy_moves_start(&moves, game_position(path));
    const Score own = proven_summary(outcome, (float)plies, false).score;
    const NodeId id = node_for(search, path, own, *line, &moves);
    Node *node = graph_node(search->work.graph, id);
    Edge *edge = id ? graph_open_edge_of(search->work.graph, node, *line, &moves) : NULL;
    if (!edge)
        return id;
    game_push(path, *line);
    const int clock = game_position(path)->clock;
    graph_link(search->work.graph, edge, store_from(search, path, line + 1, plies - 1, -outcome));
    game_pop(path);
    // The solver has kept to the 50-move rule, so its proof needs no more room than there is here.
    Summary after = proven_summary(-outcome, (float)(plies - 1), false);
    after.bounds.span = (uint8_t)CLAMP(FIFTY_MOVE_PLIES - clock, 0, plies - 1);
    edge_absorb(node, edge, &after, clock, !edge->visits);
    return id;
}

void mate_line_store(Search *search, Game *path, const MateLine *line) {
    store_from(search, path, line->moves, line->length, OUTCOME_WIN);
}
