// Chooses each layer's format: the fastest with which the whole net stays close to fp32.
//
// It first measures what each format does to each layer's output, on a few positions, and ranks the possible
// changes by that error over the time that they save. It then looks for the longest start of that ranking
// that passes, by bisection, running the whole net on other positions.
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
