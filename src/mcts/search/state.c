#include "mcts/search/state.h"

#include <stdlib.h>

#include "chess/movegen.h"

Search *search_create(const Game *game, const SearchParams *params, const SearchLimits *limits,
                      Error *error) {
    const double now = clock_ms();
    Search *search = calloc(1, sizeof *search);
    if (!search) {
        error_set(error, "out of memory for a search");
        return NULL;
    }
    const Position *root = game_position(game);
    SearchSetup *setup = &search->setup;
    setup->params = *params;
    setup->limits = *limits;
    setup->contempt = contempt_for(&params->contempt, root->side, !limits->infinite);
    setup->start_time = now;
    generate_moves(root, &setup->legal_moves);
    const bool is_game_over = setup->legal_moves.count == 0;

    SearchProgress *progress = &search->progress;
    monitor_init(&progress->monitor);
    monitor_init(&search->reading.monitor);
    monitor_init(&search->gate.monitor);
    progress->clock = (SearchClock){.budget = limits->time,
                                    .due = limits->time.target,
                                    .is_infinite = limits->infinite,
                                    .pondering = limits->ponder,
                                    .finished = is_game_over,
                                    .start = now};
    const uint64_t seed = params->seed ? (uint64_t)params->seed : (uint64_t)(now * 1e6);
    search->reading.random.state = hash_mix(seed) ^ root->key;

    search->signals.owners = 2;
    search->signals.halted = is_game_over;
    if (game_copy(&setup->game, game, 0, error) &&
        game_copy(&search->reading.line, game, MAX_PV_LENGTH, error))
        return search;
    search_free(search);
    return NULL;
}

void search_free(Search *search) {
    game_free(&search->setup.game);
    game_free(&search->reading.line);
    monitor_destroy(&search->progress.monitor);
    monitor_destroy(&search->reading.monitor);
    monitor_destroy(&search->gate.monitor);
    free((void *)search->work.pins);
    free(search);
}

int64_t root_visits(const Search *search) {
    const Node *root = root_node(search);
    int64_t visits = 1;
    for (int i = 0; i < root->edge_count; i++)
        visits += search->view.allowed[i] ? root_edges(search)[i].visits : 0;
    return visits;
}
