// One thread of self-play. It advances each of its games in turn, until that game's search needs the net, and
// then has the positions of all of them evaluated in one batch.
#pragma once

#include "selfplay/results.h"
#include "selfplay/turn.h"

// What all threads share.
typedef struct Tournament {
    Players players;
    Scheduler scheduler;
    Results results;
    atomic_bool has_failed;
    _Atomic int64_t moves;
} Tournament;

// A position in a lane's batch: its key in the cache, where its result is to go, and the game that asked for
// it.
typedef struct PendingEval {
    uint64_t key;
    EvalResult *result;
    SelfGame *game;
} PendingEval;

typedef struct Runner {
    Tournament *tournament;
    GameSlot *slots;
    int slot_count;
    Lane *lanes[MAX_EVALUATORS];
    PendingEval pending[MAX_EVALUATORS][MAX_BATCH];
    bool failed;
    Error error;
} Runner;

// Call runner_free() even after a failure.
bool runner_init(Runner *runner, Tournament *tournament, int number, int slot_count, Error *error);
void runner_free(Runner *runner);

// Until the scheduler has no more games, or any runner fails.
void runner_run(void *runner);
