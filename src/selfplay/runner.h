// One thread of self-play. It takes its games in turn up to their next positions for the net, and has all of
// those evaluated together.
#pragma once

#include "selfplay/results.h"
#include "selfplay/turn.h"

// What all threads share.
typedef struct Tournament {
    Players players;
    Dealer dealer;
    Results results;
    atomic_bool has_failed;
    _Atomic int64_t moves;
} Tournament;

// A place in a lane's batch.
typedef struct Errand {
    uint64_t key;
    EvalResult *result;
    SelfGame *game;
} Errand;

typedef struct Runner {
    Tournament *tournament;
    Table *tables;
    int table_count;
    Lane *lanes[MAX_EVALUATORS];
    Errand errands[MAX_EVALUATORS][MAX_BATCH];
    bool failed;
    Error error;
} Runner;

// Call runner_free() even after a failure.
bool runner_init(Runner *runner, Tournament *tournament, int number, int table_count, Error *error);
void runner_free(Runner *runner);

// Until the dealer has no more games, or any runner fails.
void runner_run(void *runner);
