#include "selfplay/runner.h"

#include <stdlib.h>

#include "os/clock.h"

enum {
    SYNC_INTERVAL_MS = 4000,
    MOST_STEPS = 64, // Of one game in a row. A game that the cache answers must not hold the others up.
};

bool runner_init(Runner *runner, Tournament *tournament, int number, int table_count, Error *error) {
    const Players *players = &tournament->players;
    runner->tournament = tournament;
    runner->tables = calloc((size_t)table_count, sizeof(Table));
    if (!runner->tables)
        return FAIL(error, "out of memory");
    runner->table_count = table_count;
    for (int i = 0; i < table_count; i++)
        if (!self_game_init(&runner->tables[i].game, players->common.selfplay.is_training, error))
            return false;
    for (int i = 0; i < players->evaluator_count; i++) {
        // On a CPU a larger batch gains nothing, and would delay the checkpoints.
        Backend *backend = players->evaluators[i].backend;
        runner->lanes[i] = backend_lane(backend, number, backend->uses_cpu ? 64 : MAX_BATCH, error);
        if (!runner->lanes[i])
            return false;
    }
    return true;
}

void runner_free(Runner *runner) {
    for (int i = 0; i < runner->table_count; i++) {
        Table *table = &runner->tables[i];
        stepped_free(table->search);
        self_game_free(&table->game);
        graph_release(&table->graphs[0]);
        graph_release(&table->graphs[1]);
    }
    free(runner->tables);
}

static bool flush(Runner *runner, int evaluator) {
    Batch *batch = &runner->lanes[evaluator]->batch;
    if (batch->count && lane_evaluate(runner->lanes[evaluator], &runner->error) != BATCH_DONE)
        return false;
    for (int i = 0; i < batch->count; i++) {
        const Errand *errand = &runner->errands[evaluator][i];
        const int moves = batch->requests[i].move_count;
        memcpy(errand->result, &batch->results[i], result_size(moves));
        eval_cache_store(&runner->tournament->players.evaluators[evaluator].cache, errand->key, moves,
                         errand->result);
        if (!checkpoint_evaluation(errand->game, errand->key, moves, errand->result, &runner->error))
            return false;
    }
    batch->count = 0;
    return true;
}

// Answers what the cache knows, and queues the rest.
static bool forward(Runner *runner, Table *table, const Batch *wanted) {
    const EvalCache *cache = &runner->tournament->players.evaluators[table->evaluator].cache;
    Batch *batch = &runner->lanes[table->evaluator]->batch;
    for (int i = 0; i < wanted->count; i++) {
        const EvalRequest *request = &wanted->requests[i];
        const uint64_t key = eval_cache_key(request);
        if (eval_cache_find(cache, key, request->move_count, &wanted->results[i])) {
            if (!checkpoint_evaluation(&table->game, key, request->move_count, &wanted->results[i],
                                       &runner->error))
                return false;
            continue;
        }
        if (batch->count == batch->capacity && !flush(runner, table->evaluator))
            return false;
        runner->errands[table->evaluator][batch->count] = (Errand){key, &wanted->results[i], &table->game};
        memcpy(&batch->requests[batch->count++], request, request_size(request->move_count));
        table->is_waiting = true;
    }
    return true;
}

static bool step(Runner *runner, Table *table) {
    Tournament *shared = runner->tournament;
    Error *error = &runner->error;
    if (!table->is_playing) {
        const DealStatus status = dealer_deal(&shared->dealer, &table->game, error);
        table->is_playing = status == DEAL_GAME;
        table->is_closed = status == DEAL_NO_MORE;
        return status != DEAL_FAILED;
    }
    if (table->game.status != GAME_GOES_ON) {
        table->is_playing = false;
        return results_add(&shared->results, &table->game, error);
    }
    const bool has_time =
        !table->search || clock_ms() < table->deadline; // The root is evaluated in any case.
    if (!table->search && !turn_begin(table, &shared->players, error))
        return false;
    const Batch *batch = has_time ? stepped_gather(table->search) : NULL;
    if (!batch) {
        shared->moves++;
        return turn_end(table, &shared->players, &shared->dealer, error);
    }
    const bool ok = forward(runner, table, batch);
    if (ok && !table->is_waiting)
        stepped_absorb(table->search);
    return ok;
}

// *open_tables is then the number that still have games.
static bool play_round(Runner *runner, int *open_tables) {
    Table *end = runner->tables + runner->table_count;
    for (Table *table = runner->tables; table < end; table++)
        for (int steps = 0; steps < MOST_STEPS && !table->is_waiting && !table->is_closed; steps++)
            if (!step(runner, table))
                return false;
    for (int i = 0; i < runner->tournament->players.evaluator_count; i++)
        if (!flush(runner, i))
            return false;
    *open_tables = 0;
    for (Table *table = runner->tables; table < end; table++) {
        if (table->is_waiting)
            stepped_absorb(table->search);
        table->is_waiting = false;
        *open_tables += !table->is_closed;
    }
    return true;
}

void runner_run(void *context) {
    Runner *runner = context;
    Tournament *shared = runner->tournament;
    double last_sync = clock_ms();
    for (int open_tables = runner->table_count; open_tables && !runner->failed && !shared->has_failed;) {
        runner->failed = !play_round(runner, &open_tables);
        results_show_progress(&shared->results, shared->moves);
        if (clock_ms() < last_sync + SYNC_INTERVAL_MS)
            continue;
        last_sync = clock_ms();
        for (int i = 0; i < runner->table_count && !runner->failed; i++)
            runner->failed = !checkpoint_sync(&runner->tables[i].game, &runner->error);
    }
    if (runner->failed)
        shared->has_failed = true;
}
