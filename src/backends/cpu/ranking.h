// The ways in which a program's layers could be made faster, the most harmless first.
#pragma once

#include "backends/cpu/execute.h"

enum { RANKING_POSITIONS = 4 }; // Enough to rank by, since each has 64 rows.

// Putting one matrix into a faster format.
typedef struct Change {
    TensorId matrix;
    Format format;
    double noise;  // What it adds to the layer's output, as a share of that output's variance.
    double work;   // The layer's multiply-adds.
    double saving; // The time saved over the matrix's previous format, in multiply-adds of fp32.
    double price;  // The noise added over the previous format, divided by the saving.
} Change;

typedef struct Ranking {
    Program probe; // A copy of the program, in which one matrix at a time is swapped.
    Change *changes;
    int count;
} Ranking;

// Call ranking_free() even after a failure.
bool ranking_start(Ranking *ranking, const Program *full, Error *error);
void ranking_free(Ranking *ranking);

// Runs that instruction on the batch, in fp32 and in each faster format. Call it for each in turn, and then
// sort.
void ranking_step(Ranking *ranking, int index, const Workspace *workspace, const Batch *batch);
void ranking_sort(Ranking *ranking);

// The matrices' formats after the first `count` changes.
void ranking_apply(const Ranking *ranking, int count, uint8_t *formats);

// Whether the instruction does enough with its weights to gain by a narrower format.
bool is_worth_narrowing(const NetOp *op);
