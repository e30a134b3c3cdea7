#include "selfplay/runner.h"

#include <stdlib.h>

#include "os/clock.h"

enum {
    SYNC_INTERVAL_MS = 4000,
    // The most steps of one game in a row, so that a game that the cache keeps answering does not hold the
    // others up.
    MOST_STEPS = 64,
};

bool runner_init(Runner *runner, Tournament *tournament, int number, int slot_count, Error *error) {
    const Players *players = &tournament->players;
    runner->tournament = tournament;
    runner->slots = calloc((size_t)slot_count, sizeof(GameSlot));
    if (!runner->slots)
        return FAIL(error, "out of memory");
    runner->slot_count = slot_count;
    for (int i = 0; i < slot_count; i++)
        if (!self_game_init(&runner->slots[i].game, players->common.selfplay.is_training, error))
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
    for (int i = 0; i < runner->slot_count; i++) {
        GameSlot *slot = &runner->slots[i];
        stepped_free(slot->search);
        self_game_free(&slot->game);
        graph_release(&slot->graphs[0]);
        graph_release(&slot->graphs[1]);
    }
    free(runner->slots);
}

static bool flush(Runner *runner, int evaluator) {
    Batch *batch = &runner->lanes[evaluator]->batch;
    if (batch->count && lane_evaluate(runner->lanes[evaluator], &runner->error) != BATCH_DONE)
        return false;
    for (int i = 0; i < batch->count; i++) {
        const PendingEval *pending = &runner->pending[evaluator][i];
        const int moves = batch->requests[i].move_count;
        memcpy(pending->result, &batch->results[i], result_size(moves));
        eval_cache_store(&runner->tournament->players.evaluators[evaluator].cache, pending->key, moves,
                         pending->result);
        if (!checkpoint_evaluation(pending->game, pending->key, moves, pending->result, &runner->error))
            return false;
    }
    batch->count = 0;
    return true;
}

// Answers what the cache knows, and queues the rest.
static bool forward(Runner *runner, GameSlot *slot, const Batch *wanted) {
    const EvalCache *cache = &runner->tournament->players.evaluators[slot->evaluator].cache;
    Batch *batch = &runner->lanes[slot->evaluator]->batch;
    for (int i = 0; i < wanted->count; i++) {
        const EvalRequest *request = &wanted->requests[i];
        const uint64_t key = eval_cache_key(request);
        if (eval_cache_find(cache, key, request->move_count, &wanted->results[i])) {
            if (!checkpoint_evaluation(&slot->game, key, request->move_count, &wanted->results[i],
                                       &runner->error))
                return false;
            continue;
        }
        if (batch->count == batch->capacity && !flush(runner, slot->evaluator))
            return false;
        runner->pending[slot->evaluator][batch->count] = (PendingEval){key, &wanted->results[i], &slot->game};
        memcpy(&batch->requests[batch->count++], request, request_size(request->move_count));
        slot->is_waiting = true;
    }
    return true;
}

static bool step(Runner *runner, GameSlot *slot) {
    Tournament *shared = runner->tournament;
    Error *error = &runner->error;
    if (!slot->is_playing) {
        const NextGame status = scheduler_next_game(&shared->scheduler, &slot->game, error);
        slot->is_playing = status == NEXT_GAME_READY;
        slot->is_closed = status == NEXT_GAME_NONE;
        return status != NEXT_GAME_FAILED;
    }
    if (slot->game.status != GAME_GOES_ON) {
        slot->is_playing = false;
        return results_add(&shared->results, &slot->game, error);
    }
    // A new search always has time, so that its root is evaluated.
    const bool has_time = !slot->search || clock_ms() < slot->deadline;
    if (!slot->search && !turn_begin(slot, &shared->players, error))
        return false;
    const Batch *batch = has_time ? stepped_gather(slot->search) : NULL;
    if (!batch) {
        shared->moves++;
        return turn_end(slot, &shared->players, &shared->scheduler, error);
    }
    const bool ok = forward(runner, slot, batch);
    if (ok && !slot->is_waiting)
        stepped_absorb(slot->search);
    return ok;
}

// Advances every game, and evaluates what they ask for. *open_slots is then the number of slots that still
// have games to play.
static bool play_round(Runner *runner, int *open_slots) {
    GameSlot *end = runner->slots + runner->slot_count;
    for (GameSlot *slot = runner->slots; slot < end; slot++)
        for (int steps = 0; steps < MOST_STEPS && !slot->is_waiting && !slot->is_closed; steps++)
            if (!step(runner, slot))
                return false;
    for (int i = 0; i < runner->tournament->players.evaluator_count; i++)
        if (!flush(runner, i))
            return false;
    *open_slots = 0;
    for (GameSlot *slot = runner->slots; slot < end; slot++) {
        if (slot->is_waiting)
            stepped_absorb(slot->search);
        slot->is_waiting = false;
        *open_slots += !slot->is_closed;
    }
    return true;
}

void runner_run(void *context) {
    Runner *runner = context;
    Tournament *shared = runner->tournament;
    double last_sync = clock_ms();
    for (int open_slots = runner->slot_count; open_slots && !runner->failed && !shared->has_failed;) {
        runner->failed = !play_round(runner, &open_slots);
        results_show_progress(&shared->results, shared->moves);
        if (clock_ms() < last_sync + SYNC_INTERVAL_MS)
            continue;
        last_sync = clock_ms();
        for (int i = 0; i < runner->slot_count && !runner->failed; i++)
            runner->failed = !checkpoint_sync(&runner->slots[i].game, &runner->error);
    }
    if (runner->failed)
        shared->has_failed = true;
}
