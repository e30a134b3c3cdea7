// Chooses each layer's number format: the fastest with which the whole net stays close to its results in
// fp32.
//
// It first measures the error that each format adds to each layer's output, on a few positions, and ranks the
// possible changes by that error over the time that they save. A binary search then finds how many changes
// from the top of the ranking the net can take, by running all of it on other positions.
#pragma once

#include <stdatomic.h>

#include "backends/accuracy.h"
#include "backends/cpu/program.h"

typedef struct Calibration Calibration;

// The program must be in fp32, and stay so until calibration_free().
Calibration *calibration_start(const Program *full, NetTraits traits, double multiply_adds, Error *error);
void calibration_free(Calibration *calibration);

// Works until it is done, and then returns true. `interrupt` may be NULL; once it is true, it stops within an
// op, and a later call goes on from there. If memory runs out, it ends with the best that it has.
bool calibration_run(Calibration *calibration, const atomic_bool *interrupt);

// The result: a format for each matrix, and the error with those.
const uint8_t *calibration_formats(const Calibration *calibration, NetError *error);
