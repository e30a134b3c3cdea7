// A model's sessions, and the way of a batch through them.
#pragma once

#include "backends/onnx/session.h"
#include "backends/onnx/tensors.h"

typedef struct OnnxEvaluator {
    const OnnxSetup *setup;
    OnnxModel model; // Without its bytes.
    OrtSession *sessions[MAX_STEPS];
    Placement placement; // Of the last session.
    int largest;         // The most positions in one run.
    OrtRunOptions *run_options;
    OrtMemoryInfo *host_memory;
    OrtAllocator *pinned; // Gives memory that the card can copy without the driver's help. Or NULL.
    Monitor monitor;      // On a GPU, one thread at a time runs a session.
} OnnxEvaluator;

// One thread's memory for the model's inputs and outputs. The runtime reads and writes it in place.
// A zeroed one is empty.
typedef struct OnnxBuffers {
    HostTensors tensors;
    int capacity;
    OrtValue *values[ONNX_ROLE_COUNT]; // The runtime's views of `tensors`, with `bound_size` rows.
    int bound_size;
} OnnxBuffers;

// The setup must outlive it, though not the setup's model.
OnnxEvaluator *evaluator_open(const OnnxSetup *setup, Error *error);

// Harmless on NULL. Its buffers must have been released.
void evaluator_close(OnnxEvaluator *evaluator);

// Takes a batch of any size, and grows the buffers as it needs.
BatchStatus evaluator_run(OnnxEvaluator *evaluator, OnnxBuffers *buffers, const Batch *batch, Error *error);
void evaluator_release_buffers(const OnnxEvaluator *evaluator, OnnxBuffers *buffers);

// The batch that the search should gather.
int evaluator_usual_batch(const OnnxEvaluator *evaluator);
