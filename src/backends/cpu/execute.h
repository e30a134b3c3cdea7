// Runs a program on a batch, a few positions at a time, so that their activations stay in cache.
#pragma once

#include "backends/backend.h"
#include "backends/cpu/program.h"

enum { MAX_CHUNK = 256 };

// One thread's memory. It serves a program and all its variants.
typedef struct Workspace {
    int chunk; // The most positions that go through the net together.
    float *activations, *scratch;
    Pages pages;
} Workspace;

bool workspace_reserve(Workspace *workspace, const Program *program, int chunk, Error *error);

// The buffer at an instruction's offset, for a chunk of `count` positions. NULL for none.
static inline float *workspace_buffer(const Workspace *workspace, ptrdiff_t offset, int count) {
    return offset < 0 ? NULL : workspace->activations + offset * count;
}

// It looks at the batch's cancel flag before each op.
BatchStatus program_run(const Program *program, const Workspace *workspace, const Batch *batch);

// One instruction, on a batch that is a single chunk. Returns its output buffer, if it has one.
float *program_step(const Program *program, int index, const Workspace *workspace, const Batch *batch);
