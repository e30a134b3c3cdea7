#include "selfplay/turn.h"

#include <inttypes.h>

#include "chess/notation.h"
#include "engine/output.h"
#include "engine/style.h"
#include "mcts/search/temperature.h"
#include "os/clock.h"

static const Seat *seat_of_mover(const Table *table, const Players *players) {
    return &players->seats[self_game_mover(&table->game)][game_position(&table->game.game)->side];
}

// A graph that fills up only drops its coldest nodes.
static int graph_megabytes(const Settings *settings, int tables) {
    const int64_t visits = MAX(settings->selfplay.visits, settings->selfplay.playouts);
    const int64_t bytes_per_visit = settings->selfplay.reuses_tree ? 2048 : 512;
    return (int)CLAMP(visits < 0 ? settings->hash_megabytes / tables : 1 + (visits * bytes_per_visit >> 20),
                      1, MAX_GRAPH_MEGABYTES);
}

static Graph *prepare_graph(Table *table, const Players *players, const Seat *seat, Error *error) {
    const SelfGame *game = &table->game;
    const SelfplaySettings *run = &players->common.selfplay;
    const int mover = self_game_mover(game);
    const Seat *other = &players->seats[!mover][opponent_of(game_position(&game->game)->side)];
    Graph *graph = &table->graphs[run->shares_trees && seat->evaluator == other->evaluator ? 0 : mover];
    for (int i = 0; i < COUNT_OF(table->graphs); i++)
        if (!game->searches || (graph == &table->graphs[i] && !seat->settings.selfplay.reuses_tree))
            graph_clear(&table->graphs[i]);
    const int megabytes = graph_megabytes(&seat->settings, run->parallelism);
    return graph->megabytes >= megabytes || graph_reserve(graph, megabytes, error) ? graph : NULL;
}

bool turn_begin(Table *table, const Players *players, Error *error) {
    const Seat *seat = seat_of_mover(table, players);
    const Settings *settings = &seat->settings;
    const SelfplaySettings *own = &settings->selfplay;
    SearchParams params = settings->search;
    params.seed = checkpoint_begin_search(&table->game, 1 + (int)(random_next(&table->game.random) >> 34),
                                          &players->evaluators[seat->evaluator].cache);
    params.multi_pv = 1;
    params.contempt.elo_lead = 0;
    SearchLimits limits = {.time = {.target = own->movetime < 0 ? CLOCK_NEVER : own->movetime,
                                    .latest = CLOCK_NEVER,
                                    .may_end_early = true},
                           .nodes = own->visits < 0 ? 0 : MAX(own->visits, 1),
                           .playouts = own->playouts < 0 ? 0 : MAX(own->playouts, 1),
                           .ignores_proofs = true};
    if (settings->style != PLAY_SEARCH)
        params.noise_share = 0;
    style_apply(settings->style, game_position(&table->game.game), &params, &limits);
    Graph *graph = prepare_graph(table, players, seat, error);
    table->evaluator = seat->evaluator;
    table->search_start = clock_ms();
    table->deadline = table->search_start + limits.time.target;
    if (graph && contempt_lead(settings->contempt, "", &params.contempt.elo_lead, error))
        table->search = stepped_start(&table->game.game, &params, &limits, graph,
                                      players->evaluators[seat->evaluator].backend, error);
    return table->search != NULL;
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
    game->doubts.least_score[side] = fminf(game->doubts.least_score[side], score);
    for (int i = 0; i < 3; i++) {
        game->doubts.most_chance[i] = fmaxf(game->doubts.most_chance[i], chances[i]);
        const bool is_movers_loss = i == (side == WHITE ? 0 : 2);
        if (may && (own->resigns_by_wdl ? chances[i] > 1 - threshold : is_movers_loss && score < threshold)) {
            game->status = GAME_RESIGNED;
            game->outcome = i - 1;
        }
    }
    return game->status == GAME_RESIGNED;
}

static int choose_move(SelfGame *game, const Settings *settings, const SearchReport *report, Dealer *dealer) {
    uint32_t most = 0;
    for (int i = 0; i < report->move_count; i++)
        most = MAX(most, report->moves[i].visits);
    for (int tries = 0; tries < 1000 && settings->style == PLAY_SEARCH; tries++) {
        const int index = sample_move(report, &settings->search.temperature, &game->random);
        const MoveReport *move = &report->moves[index];
        if (move->visits >= MIN(most, (uint32_t)settings->selfplay.least_visits))
            return index;
        dealer_discard(dealer, game, move->move);
    }
    return 0;
}

static void print_thinking(const Table *table, const SelfplaySettings *run, const SearchReport *report,
                           Move played) {
    const MoveReport *best = &report->moves[0];
    char tag[64] = "";
    char pv[6 * MAX_PV_LENGTH + 1] = "";
    text_append(tag, sizeof tag, "player %d gameid %d side %s", self_game_mover(&table->game) + 1,
                table->game.id, report->position.side == WHITE ? "white" : "black");
    for (int i = 0; i < best->pv_length; i++)
        text_append(pv, sizeof pv, " %s", move_to_uci(best->pv[i], true).text);
    output_begin_block();
    if (run->shows_thinking)
        output_line("info %s depth %d seldepth %d time %.0f nodes %" PRId64 " score cp %d pv%s", tag,
                    report->depth, report->seldepth, clock_ms() - table->search_start, report->nodes,
                    (int)centipawns_of(best->score.wl), pv);
    if (run->shows_moves)
        output_line("bestmove %s %s", move_to_uci(played, true).text, tag);
    output_end_block();
}

bool turn_end(Table *table, const Players *players, Dealer *dealer, Error *error) {
    SelfGame *game = &table->game;
    const SelfplaySettings *run = &players->common.selfplay;
    const Settings *settings = &seat_of_mover(table, players)->settings;
    const SearchReport *report = stepped_report(table->search);
    game->playouts += report->playouts;
    game->searches++;
    const bool moves = !resigns(game, &settings->selfplay, report->moves[0].score);
    if (moves) {
        const int played = choose_move(game, settings, report, dealer);
        if (run->shows_thinking || run->shows_moves)
            print_thinking(table, run, report, report->moves[played].move);
        if (game->records) {
            Record *record = &game->records[self_game_record_count(game)];
            record_position(record, &game->game, settings->search.history_fill);
            record_search(record, report, played, stepped_root_result(table->search));
        }
        self_game_push(game, report->moves[played].move);
    }
    stepped_free(table->search);
    table->search = NULL;
    checkpoint_end_search(game);
    return !moves || checkpoint_move(game, error);
}
