#include "mcts/search/refresh.h"

static Node *ready_node(const Graph *graph, NodeId id) {
    return id && node_has_evaluation(graph_node(graph, id)) ? graph_node(graph, id) : NULL;
}

static Summary summary_of(const Search *search, const Node *node) {
    return node_summarize(node, graph_edges(search->work.graph, node), search->setup.params.sticky_endgames);
}

void refresh_root_edge(Search *search, Edge *edge) {
    const Graph *graph = search->work.graph;
    game_push(&search->reading.line, edge->move);
    const bool is_threefold = game_last(&search->reading.line)->repetitions >= 2;
    const bool is_drawn = is_dead_draw(game_position(&search->reading.line));
    NodeKey key = node_key(&search->reading.line);
    const NodeId id = graph_follow(graph, graph_child(graph, edge), &key);
    game_pop(&search->reading.line);
    const Node *child = ready_node(graph, id);
    if (!edge->visits || is_threefold || is_drawn || (is_proven(edge_bounds(edge)) && !child))
        return;
    if (!child) { // The collector has dropped it, so nothing is left to back the edge's visits.
        *edge = fresh_edge(edge->move, edge->prior);
        return;
    }
    const Summary summary = summary_of(search, child);
    graph_link(graph, edge, id);
    if (!is_proven(summary.bounds))
        edge->visits = MIN(edge->visits, summary.visits);
    edge_absorb(root_node(search), edge, &summary, key.clock, 0);
}

// The edge from the node at `before` to the next position of the game. NULL if there is no room to open it.
static Edge *edge_played(Graph *graph, Node *node, const GameEntry *before) {
    LazyMoves moves;
    lazy_moves_start(&moves, &before->position);
    if (!node_is_playable(node, graph_edges(graph, node), &moves))
        return NULL;
    const MoveList *legal = lazy_moves(&moves);
    for (int i = 0; i < legal->count; i++) {
        Position after;
        position_play(&before->position, legal->moves[i], &after);
        if (after.key == before[1].position.key)
            return graph_open_edge_of(graph, node, legal->moves[i], &moves);
    }
    return NULL;
}

void refresh_history(Search *search) {
    Graph *graph = search->work.graph;
    NodeId child = search->work.root;
    for (Game past = search->setup.game; --past.count > 0 && ready_node(graph, child);) {
        // Where the host has played on in a game that was drawn, what came after says nothing of the move.
        const GameEntry *after = game_last(&past) + 1;
        if (after->repetitions >= 2 || is_dead_draw(&after->position))
            return;
        NodeKey key = node_key(&past);
        const NodeId id = graph_follow(graph, 0, &key);
        Node *node = ready_node(graph, id);
        Edge *edge = node ? edge_played(graph, node, game_last(&past)) : NULL;
        if (!edge)
            return;
        // A move that has turned out better than the others gets the visits that the search would give it.
        // One that has turned out worse keeps those that it has, which pull the node's mean down.
        const Summary summary = summary_of(search, graph_node(graph, child));
        if (-summary.score.wl > summary_of(search, node).score.wl)
            edge->visits = MAX(edge->visits, summary.visits);
        edge->visits = MAX(edge->visits, 1);
        graph_link(graph, edge, child);
        edge_absorb(node, edge, &summary, after->position.clock, 0);
        child = id;
    }
}
