// The ways in which a program's layers could be made faster, the most harmless first.
#pragma once

#include "backends/cpu/execute.h"

enum { RANKING_POSITIONS = 4 }; // Enough to rank by, since each has 64 rows.

// Putting one matrix into a faster format.
typedef struct Change {
    TensorId matrix;
    Format format;
    double noise;  // What it adds to the net's residual stream, as a share of that stream's variance.
    double cost;   // The layer's time in that format, in the unit of cost.h.
    double saving; // The time saved over the matrix's previous format.
    double price;  // The noise added over the previous format, divided by the saving.
} Change;

typedef struct Ranking {
    Program probe;                  // A copy of the program, in which one matrix at a time is swapped.
    double (*noises)[FORMAT_COUNT]; // For each instruction. Negative for a format that it has not tried.
    Change *changes;
    int count;
    bool has_gaps; // Memory was too short to try some changes.
} Ranking;

// The program needs its balances before the first step. Call ranking_free() even after a failure.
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

// The squared error of `found`, as a fraction of the variance of `exact`. Both are [rows, channels].
double relative_noise(const float *exact, const float *found, int rows, int channels);
