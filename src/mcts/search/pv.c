#include "mcts/search/pv.h"

#include "mcts/search/mate_line.h"
#include "mcts/search/merit.h"

static Merit edge_merit(const Edge *edge) {
    return merit_of(edge_bounds(edge), edge->score, edge->visits, edge->score.wl, prior_value(edge->prior));
}

// A copy of the node's edge for `move`, or of its best edge if `move` is NO_MOVE. If there is no such edge,
// the result has no visits.
static Edge read_edge(const Graph *graph, NodeId id, const Game *line, Move move) {
    Node *node = graph_node(graph, id);
    Edge chosen = fresh_edge(NO_MOVE, 0);
    LazyMoves moves;
    lazy_moves_start(&moves, game_position(line));
    spin_lock(&node->lock);
    const int count = node_is_playable(node, graph_edges(graph, node), &moves) ? node->edge_count : 0;
    for (int i = 0; i < count; i++) {
        const Edge *edge = &graph_edges(graph, node)[i];
        if (move != NO_MOVE) {
            if (edge->move == move)
                chosen = *edge;
        } else if (i == 0 || compare_merit(edge_merit(edge), edge_merit(&chosen)) < 0) {
            chosen = *edge;
        }
    }
    spin_unlock(&node->lock);
    return chosen;
}

// False if the graph has no whole line to the mate.
static bool trace_mate(Search *search, MoveReport *entry) {
    const MateWalk walk = mate_line_walk(search, entry->move);
    entry->score.m = (float)(walk.plies - 1); // A worker may have shortened it since the root was read.
    entry->pv_length = walk.length;
    memcpy(entry->pv, walk.moves, sizeof walk.moves);
    return walk.end == WALK_MATES;
}

void trace_pv(Search *search, MoveReport *entry) {
    const Graph *graph = search->work.graph;
    Game *line = &search->reading.line;
    if (mate_distance(entry->bounds, entry->score) && !entry->is_claimable) {
        entry->lacks_mate_line = !trace_mate(search, entry);
        return;
    }
    entry->pv_length = 0;
    Edge edge = read_edge(graph, search->work.root, line, entry->move);
    do {
        entry->pv[entry->pv_length++] = edge.move;
        game_push(line, edge.move);
        if (!edge.visits || game_is_drawn_by_rule(line))
            break;
        NodeKey key = node_key(line);
        const NodeId id = graph_follow(graph, graph_child(graph, &edge), &key);
        if (!id)
            break;
        edge = read_edge(graph, id, line, NO_MOVE);
    } while (edge.visits && entry->pv_length < MAX_PV_LENGTH);
    line->count = search->setup.game.count;
}
