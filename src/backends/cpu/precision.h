// The formats that a program runs in: forced, remembered from an earlier run, or found by calibration.
#pragma once

#include "backends/cpu/calibration.h"
#include "base/keys.h"
#include "os/cache.h"

typedef struct Precision {
    Program *program;
    CacheKey key;
    Grade usual, fast;        // For requests in general, and for those that may be fast.
    Calibration *calibration; // While that is under way.
    Choice choice;
    bool is_pending;    // The program is in fp32, and waits for the choice.
    bool is_calibrated; // The program runs as the choice says.
} Precision;

// Sets the formats by the `precision` key. Unless that forces one, a net that has no stored calibration runs
// in fp32 until precision_refine() and precision_adopt() are done. Call precision_free() even after a
// failure.
bool precision_start(Precision *precision, Program *program, const Net *net, const char *kernels_name,
                     KeyList keys, Error *error);
void precision_free(Precision *precision);

// Calibrates, and returns true once that is done. It returns false soon after `*interrupt` is set, and a
// later call goes on. Once it is done, precision_adopt() narrows the weights, in a fraction of the time that
// loading them took.
bool precision_refine(Precision *precision, const atomic_bool *interrupt);
void precision_adopt(Precision *precision);

// Appends the formats' shares of the work, and the error if it is known. Returns whether any is not fp32.
bool precision_describe(const Precision *precision, char *text, size_t size);
