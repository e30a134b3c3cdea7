// Runs a program on a batch, a few positions at a time, so that their activations stay in cache.
#pragma once

#include "backends/backend.h"
#include "backends/cpu/program.h"

// One thread's memory.
typedef struct Workspace {
    int chunk; // The most positions that go through the net together.
    float *activations, *scratch;
    Pages pages;
} Workspace;

bool workspace_reserve(Workspace *workspace, const Program *program, int chunk, Error *error);

// It looks at the batch's cancel flag before each op.
BatchStatus program_run(const Program *program, const Workspace *workspace, const Batch *batch);
