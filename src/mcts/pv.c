// Principal variations: the best moves, read from the graph.
#include "chess/movegen.h"
#include "mcts/merit.h"
#include "mcts/state.h"

static Merit edge_merit(const Edge *edge) {
    return merit_of(edge_bounds(edge), edge->score, edge->visits, edge->score.wl, prior_value(edge->prior));
}

// The node's edge for that move, or for NO_MOVE its best. One without visits if there is none.
static Edge read_edge(const Graph *graph, NodeId id, const Game *line, Move move) {
    Node *node = graph_node(graph, id);
    Edge chosen = fresh_edge(NO_MOVE, 0);
    LazyMoves moves;
    lazy_moves_start(&moves, game_position(line));
    spin_lock(&node->lock);
    const int count = node_is_playable(node, graph_edges(graph, node), &moves) ? node->edge_count : 0;
    for (int i = 0; i < count; i++) {
        const Edge *edge = &graph_edges(graph, node)[i];
        if (move ? edge->move == move : !i || compare_merit(edge_merit(edge), edge_merit(&chosen)) < 0)
            chosen = *edge;
    }
    spin_unlock(&node->lock);
    return chosen;
}

static bool is_mate(const Position *position) {
    MoveList moves;
    generate_moves(position, &moves);
    return !moves.count && position_checkers(position, position->side);
}

void trace_pv(Search *search, MoveReport *entry) {
    const Graph *graph = search->graph;
    Game *line = &search->line;
    entry->pv_length = 0;
    for (Edge edge = read_edge(graph, search->root, line, entry->move); entry->pv_length < MAX_PV_LENGTH;) {
        entry->pv[entry->pv_length++] = edge.move;
        game_push(line, edge.move);
        const NodeId id = edge.visits && !game_is_drawn_by_rule(line)
                              ? graph_follow(graph, graph_child(graph, &edge), node_key(line))
                              : 0;
        if (!id || !(edge = read_edge(graph, id, line, NO_MOVE)).visits)
            break;
    }
    entry->lacks_mate_line = mate_distance(entry->bounds, entry->score) &&
                             !(entry->pv_length == (int)entry->score.m + 1 && is_mate(game_position(line)));
    line->count = search->game.count;
}
