// The state of a race, and the steps of one candidate's trial: building its pipeline, checking it and timing
// it.
#pragma once

#include "backends/gpu/race/link.h"
#include "backends/gpu/trial.h"

typedef struct Race {
    GpuContext *context;
    const RaceRules *rules;
    RaceRecord *record;
    RaceLink link;
    Trial trial;
    Pipeline *best;                             // Runs the record's path, the fastest so far.
    bool is_broken;                             // The device has failed.
    Error detail;                               // Of the trial under way: why it failed, or what it chose.
    int int8_ranking[MAX_INT8_OPS], int8_count; // Numbers of ops, once they have been ranked.
} Race;

// From the functions below, VERDICT_FASTER only means that the step has found nothing against the candidate.
// VERDICT_UNTRIED means that memory ran out, which says nothing of the candidate.

// Plans and loads the path. *pipeline is NULL unless the verdict is VERDICT_FASTER.
Verdict race_build(Race *race, const Path *path, Pipeline **pipeline);

Verdict race_verdict_of(Race *race, CheckResult result);
Verdict race_check(Race *race, Pipeline *pipeline, int size, NetError limit);
Verdict race_check_every_size(Race *race, Pipeline *pipeline);

// Evaluations per second in batches of that size. It is 0 if the device fails.
double race_rate(Race *race, Pipeline *pipeline, int size);

// Times the challenger against race->best. It wins if it saves more than `margin`, a fraction of that one's
// time. *rate is its evaluations per second in a full batch.
Verdict race_duel(Race *race, Pipeline *challenger, double margin, float *rate);

// Fills in the race's int8_ranking. Both int8 candidates use the one list.
bool rank_int8_layers(Race *race); // int8_ranking.c

// Some candidates need numbers that only measuring can give. Each of these functions measures those of one,
// and stores them in the path.
Verdict choose_int8_layers(Race *race, Path *path); // int8_layers.c
Verdict choose_batch_size(Race *race, Path *path);  // tuning.c
Verdict choose_algorithms(Race *race, Path *path);  // tuning.c
