// Chooses each layer's number format: the fastest with which the whole net stays close to its results in
// fp32. It makes two choices, one for `auto` and one for the wider limits of `fast`.
//
// It first finds the balances for int8. Then it measures the error that each format adds to each layer's
// output, on a few positions, and ranks the possible changes by that error over the time that they save. A
// binary search then finds how many changes from the top of the ranking the net can take, by running all of
// it on other positions.
#pragma once

#include <stdatomic.h>

#include "backends/accuracy.h"
#include "backends/cpu/program.h"

typedef enum { GRADE_AUTO, GRADE_FAST, GRADE_COUNT } Grade;

typedef struct Choice {
    uint8_t *formats[GRADE_COUNT]; // A Format for each matrix.
    NetError errors[GRADE_COUNT];
} Choice;

typedef struct Calibration Calibration;

// The program must be in fp32, and stay so until calibration_free().
Calibration *calibration_start(const Program *full, NetTraits traits, double multiply_adds, Error *error);
void calibration_free(Calibration *calibration);

// Works until it is done, and then returns true. `interrupt` may be NULL; once it is true, it stops within an
// op, and a later call goes on from there.
bool calibration_run(Calibration *calibration, const atomic_bool *interrupt);

// Fills in the result. If memory ran short, that is only the best that it could find, and it returns false.
bool calibration_choose(const Calibration *calibration, Choice *choice);
