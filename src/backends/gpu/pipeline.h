// One path, ready to run: its plan, with the kernels, weights and buffers on the device, and its graphs.
#pragma once

#include "backends/backend.h"
#include "backends/gpu/context.h"
#include "backends/gpu/plan/plan.h"

typedef struct LoadedCommand {
    Kernel *kernel;
    DeviceMemory tensors[KERNEL_TENSORS];
} LoadedCommand;

typedef struct Pipeline {
    GpuContext *context;
    Path path;
    Plan plan;
    LoadedCommand *loaded; // For each command.
    int loaded_count;
    int capacity; // The most positions in one pass. It is 0 until the pipeline is ready.
    DeviceMemory slots[MAX_STREAMS][MAX_SLOTS];
    Recording *graphs[MAX_STREAMS][MAX_BATCH + 1]; // By batch size.
    bool cannot_record;
    int recorded_up_to; // The largest size that pipeline_record_next() has dealt with.
} Pipeline;

// Makes the plan. Nothing is on the device until pipeline_load_part() has put it there.
Pipeline *pipeline_create(GpuContext *context, const Path *path, Error *error);

// Waits for the work that it has queued.
void pipeline_free(Pipeline *pipeline);

typedef enum { LOAD_UNFINISHED, LOAD_READY, LOAD_FAILED, LOAD_NO_MEMORY } LoadStatus;

// Does a small part of the loading, so that the caller can stop between parts. If `may_shrink`, a lack of
// memory lowers the capacity.
LoadStatus pipeline_load_part(Pipeline *pipeline, bool may_shrink, Error *error);

// The size of the pass that `count` positions take, if they fit in one.
int pipeline_batch_size(const Pipeline *pipeline, int count);

// The size of the pass for a full batch of the search.
int pipeline_full_size(const Pipeline *pipeline);

// For going through the sizes that a pass can have: the next one above `size`, or 0 after the last. Start
// from 0.
int pipeline_next_size(const Pipeline *pipeline, int size);

// Records the graphs of that size, if the path has graphs and they are missing. False if that cannot be done;
// the pipeline then runs without.
bool pipeline_record(Pipeline *pipeline, int size);

// Graphs are recorded from the smallest size up, a size at a time, for as long as that is quick.
bool pipeline_lacks_graphs(const Pipeline *pipeline);
void pipeline_record_next(Pipeline *pipeline);

// Queues the net, from the stream's requests to its results.
void pipeline_enqueue(const Pipeline *pipeline, int stream, int size);

// Queues one command of the plan, never through a graph.
void pipeline_enqueue_command(const Pipeline *pipeline, int stream, int index, int size);

// The product that the command gives to the vendor's library, with its memory; and in *epilogue, what follows
// it.
GpuProduct pipeline_product(const Pipeline *pipeline, int stream, int index, int size, Epilogue *epilogue);
