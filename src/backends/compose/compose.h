// Backends that are made of others. Each sub-list of the options is a child; with none, the options describe
// a single one.
#pragma once

#include "backends/backend.h"

// Merges the batches that are waiting, and gives them to whichever child is free.
extern const BackendOps multiplexing_backend;

// Gives whole batches to the children in turn.
extern const BackendOps roundrobin_backend;

// Splits each batch, so that all children finish at the same time.
extern const BackendOps demux_backend;

// The first child works, and some of its batches are compared with the second's.
extern const BackendOps check_backend;

// Makes its one child behave as a GPU does: a batch of n takes a + b * n ms, one at a time, while its caller
// is free.
extern const BackendOps simulated_gpu_backend;
