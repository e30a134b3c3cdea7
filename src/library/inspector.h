// A backend that runs a net on the CPU in fp32, one op at a time, and copies out the layers that are wanted.
#pragma once

#include "backends/backend.h"
#include "backends/registry.h"
#include "library/leeward.h"

// Where one layer goes: a row of its size for each position.
typedef struct Capture {
    int layer;
    float *rows;
} Capture;

// Of the choice, it reads the net and the keys that pick its heads.
Backend *inspector_open(const BackendChoice *choice, Error *error);

int inspector_layer_count(const Backend *inspector);
leeward_layer inspector_layer(const Backend *inspector, int index);

// In place of lane_evaluate(). The batch's positions go to the rows from `first` on.
BatchStatus inspector_run(Lane *lane, const Capture *captures, int count, int64_t first);
