// Checking a pipeline against the CPU, and timing it.
#pragma once

#include "backends/accuracy.h"
#include "backends/gpu/reference.h"
#include "backends/gpu/transfer.h"

typedef struct Trial {
    Reference reference;
    Transfer transfer;
    Pulse pulse;
} Trial;

// Call trial_close() even after a failure.
bool trial_open(Trial *trial, const GpuContext *context, int positions, Pulse pulse, Error *error);
void trial_close(Trial *trial);

typedef enum {
    CHECK_PASSED,
    CHECK_INEXACT, // It is off by no more than a coarse format could explain.
    CHECK_WRONG,
    CHECK_BROKEN, // The device or a library failed, and may be of no more use to this process.
} CheckResult;

// Evaluates all of the reference's positions on each stream, in full batches of that size. `limit` is for a
// path in fp16; one in fp32 has a stricter one. Unless it passes, the error says by how much it is off.
CheckResult trial_check(Trial *trial, Pipeline *pipeline, int size, NetError limit, Error *error);

// Evaluates a full batch with that one position in every place. There is no reference: it passes if all
// outputs are finite.
CheckResult trial_check_finite(Trial *trial, Pipeline *pipeline, const EvalRequest *request, Error *error);

// Evaluations per second in the fastest of some batches of that size, on real positions: on zeros a card
// draws less power, and runs faster. It is 0 after a failure.
double trial_rate(Trial *trial, Pipeline *pipeline, int size, Error *error);

// The milliseconds of the fastest run of some work on the first stream, repeated for about `least_ms`; or 0.
double trial_time_work(Trial *trial, const GpuContext *context, Work work, double least_ms, Error *error);

// Runs a batch of the reference's positions on the first stream, so that its buffers hold real numbers for
// timing. False after a failure.
bool trial_fill(Trial *trial, Pipeline *pipeline, int size, Error *error);
