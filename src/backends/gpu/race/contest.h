// What the files of the race share.
#pragma once

#include "backends/gpu/race/race.h"

typedef struct Race {
    GpuContext *context;
    const RaceRules *rules;
    RaceRecord *record;
    RaceLink link;
    Trial trial;
    Pipeline *best;                             // The record's path.
    bool is_broken;                             // The device has failed.
    Error detail;                               // Of the trial under way: why it failed, or what it chose.
    int int8_ranking[MAX_INT8_OPS], int8_count; // Numbers of ops, once they have been ranked.
} Race;

// In each of these, VERDICT_FASTER stands for no objection so far, and VERDICT_UNTRIED for a lack of memory,
// which says nothing of the candidate.

// *pipeline is NULL after an objection.
Verdict race_build(Race *race, const Path *path, Pipeline **pipeline);

Verdict race_verdict_of(Race *race, CheckResult result);
Verdict race_check(Race *race, Pipeline *pipeline, int size, NetError limit);
Verdict race_check_every_size(Race *race, Pipeline *pipeline);

// Evaluations per second in batches of that size. It is 0 if the device fails.
double race_rate(Race *race, Pipeline *pipeline, int size);

// Whether the challenger saves more than `margin`, as a share of the time of the best.
Verdict race_duel(Race *race, Pipeline *challenger, double margin, float *rate);

// Each of these completes the path for its candidate, by measuring.
Verdict choose_int8_layers(Race *race, Path *path); // int8_layers.c
Verdict choose_batch_size(Race *race, Path *path);  // tuning.c
Verdict choose_algorithms(Race *race, Path *path);  // tuning.c
