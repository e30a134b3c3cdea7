#include "selfplay/turn.h"

#include <inttypes.h>

#include "chess/notation.h"
#include "engine/output.h"
#include "engine/searchless.h"
#include "mcts/search/temperature.h"
#include "os/clock.h"

static const PlayerConfig *config_of_mover(const GameSlot *slot, const Players *players) {
    return &players->configs[self_game_mover(&slot->game)][game_position(&slot->game.game)->side];
}

// The size of one game's graph. An estimate will do: a graph that fills up only drops its least used nodes.
static int graph_megabytes(const Settings *settings, int slots) {
    const int64_t visits = MAX(settings->selfplay.visits, settings->selfplay.playouts);
    const int64_t bytes_per_visit = settings->selfplay.reuses_tree ? 2048 : 512;
    int64_t megabytes = settings->hash_megabytes / slots;
    if (visits >= 0)
        megabytes = 1 + (visits * bytes_per_visit >> 20);
    return (int)CLAMP(megabytes, 1, MAX_GRAPH_MEGABYTES);
}

static Graph *prepare_graph(GameSlot *slot, const Players *players, const PlayerConfig *config,
                            Error *error) {
    const SelfGame *game = &slot->game;
    const SelfplaySettings *run = &players->common.selfplay;
    const int mover = self_game_mover(game);
    const PlayerConfig *other = &players->configs[!mover][opponent_of(game_position(&game->game)->side)];
    Graph *graph = &slot->graphs[run->shares_trees && config->evaluator == other->evaluator ? 0 : mover];
    for (int i = 0; i < COUNT_OF(slot->graphs); i++)
        if (!game->searches || (graph == &slot->graphs[i] && !config->settings.selfplay.reuses_tree))
            graph_clear(&slot->graphs[i]);
    const int megabytes = graph_megabytes(&config->settings, run->parallelism);
    if (graph->megabytes < megabytes && !graph_reserve(graph, megabytes, error))
        return NULL;
    graph->tables = players->tables;
    return graph;
}

bool turn_begin(GameSlot *slot, const Players *players, Error *error) {
    const PlayerConfig *config = config_of_mover(slot, players);
    const Settings *settings = &config->settings;
    const SelfplaySettings *own = &settings->selfplay;
    SearchParams params = settings->search;
    params.keeps_accuracy = true; // Nets learn from these games, and are judged by them.
    params.explores_as_lc0 = true;
    params.seed = checkpoint_begin_search(&slot->game, 1 + (int)(random_next(&slot->game.random) >> 34),
                                          &players->evaluators[config->evaluator].cache);
    params.multi_pv = 1;
    params.contempt.elo_lead = 0;
    SearchLimits limits = {.time = {.target = own->movetime < 0 ? CLOCK_NEVER : own->movetime,
                                    .latest = CLOCK_NEVER,
                                    .may_end_early = true},
                           .nodes = own->visits < 0 ? 0 : MAX(own->visits, 1),
                           .playouts = own->playouts < 0 ? 0 : MAX(own->playouts, 1),
                           .ignores_proofs = true};
    if (settings->move_source != PLAY_SEARCH)
        params.noise_share = 0;
    searchless_apply(settings->move_source, game_position(&slot->game.game), &params, &limits);
    Graph *graph = prepare_graph(slot, players, config, error);
    slot->evaluator = config->evaluator;
    slot->search_start = clock_ms();
    slot->deadline = slot->search_start + limits.time.target;
    if (graph && contempt_lead(settings->contempt, "", &params.contempt.elo_lead, error))
        slot->search = stepped_start(&slot->game.game, &params, &limits, graph,
                                     players->evaluators[config->evaluator].backend, error);
    return slot->search != NULL;
}

// Takes note of the best move's score, and ends the game if that is clear enough.
static bool resigns(SelfGame *game, const SelfplaySettings *own, Score best) {
    const Color side = game_position(&game->game)->side;
    const float for_white = side == WHITE ? best.wl : -best.wl;
    const float chances[3] = {(1 - for_white - best.d) / 2, best.d, (1 + for_white - best.d) / 2};
    const float score = (1 + best.wl) / 2;
    const float threshold = own->resign_percentage / 100;
    const bool may =
        game->may_resign && threshold > 0 && game->game.count / 2 + 1 >= own->resign_earliest_move;
    game->resign_stats.least_score[side] = fminf(game->resign_stats.least_score[side], score);
    for (int i = 0; i < 3; i++) {
        game->resign_stats.most_chance[i] = fmaxf(game->resign_stats.most_chance[i], chances[i]);
        const bool is_movers_loss = i == (side == WHITE ? 0 : 2);
        bool is_decided = is_movers_loss && score < threshold;
        if (own->resigns_by_wdl)
            is_decided = chances[i] > 1 - threshold;
        if (may && is_decided) {
            game->status = GAME_RESIGNED;
            game->outcome = i - 1;
        }
    }
    return game->status == GAME_RESIGNED;
}

static int choose_move(SelfGame *game, const Settings *settings, const SearchReport *report,
                       Scheduler *scheduler) {
    uint32_t most = 0;
    for (int i = 0; i < report->move_count; i++)
        most = MAX(most, report->moves[i].visits);
    for (int tries = 0; tries < 1000 && settings->move_source == PLAY_SEARCH; tries++) {
        const int index = sample_move(report, &settings->search.temperature, &game->random);
        const MoveReport *move = &report->moves[index];
        if (move->visits >= MIN(most, (uint32_t)settings->selfplay.least_visits))
            return index;
        scheduler_discard(scheduler, game, move->move);
    }
    return 0;
}

static void print_thinking(const GameSlot *slot, const SelfplaySettings *run, const SearchReport *report,
                           Move played) {
    const MoveReport *best = &report->moves[0];
    char tag[64] = "";
    char pv[6 * MAX_PV_LENGTH + 1] = "";
    text_append(tag, sizeof tag, "player %d gameid %d side %s", self_game_mover(&slot->game) + 1,
                slot->game.id, report->position.side == WHITE ? "white" : "black");
    for (int i = 0; i < best->pv_length; i++)
        text_append(pv, sizeof pv, " %s", move_to_uci(best->pv[i], true).text);
    output_begin_block();
    if (run->shows_thinking)
        output_line("info %s depth %d seldepth %d time %.0f nodes %" PRId64 " score cp %d pv%s", tag,
                    report->depth, report->seldepth, clock_ms() - slot->search_start, report->nodes,
                    (int)centipawns_of(best->score.wl), pv);
    if (run->shows_moves)
        output_line("bestmove %s %s", move_to_uci(played, true).text, tag);
    output_end_block();
}

bool turn_end(GameSlot *slot, const Players *players, Scheduler *scheduler, Error *error) {
    SelfGame *game = &slot->game;
    const SelfplaySettings *run = &players->common.selfplay;
    const Settings *settings = &config_of_mover(slot, players)->settings;
    const SearchReport *report = stepped_report(slot->search);
    game->playouts += report->playouts;
    game->searches++;
    const bool moves = !resigns(game, &settings->selfplay, report->moves[0].score);
    if (moves) {
        const int played = choose_move(game, settings, report, scheduler);
        if (run->shows_thinking || run->shows_moves)
            print_thinking(slot, run, report, report->moves[played].move);
        if (game->records) {
            Record *record = &game->records[self_game_record_count(game)];
            record_position(record, &game->game, settings->search.history_fill);
            record_search(record, report, played, stepped_root_result(slot->search));
        }
        self_game_push(game, report->moves[played].move);
    }
    stepped_free(slot->search);
    slot->search = NULL;
    checkpoint_end_search(game);
    return !moves || checkpoint_move(game, error);
}
