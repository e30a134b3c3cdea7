// The formats that a program runs in: forced, remembered from an earlier run, or found by calibration.
#pragma once

#include "backends/cpu/calibration.h"
#include "base/keys.h"
#include "os/cache.h"

typedef struct Precision {
    Program *program;
    CacheKey key;
    Calibration *calibration; // While that is under way.
    Variant chosen;           // From then until it is adopted.
    bool has_error;
    NetError error;
} Precision;

// By the `precision` key. Until refined and adopted, `auto` stays in fp32 for a net that is new to it.
// Call precision_free() even after a failure.
bool precision_start(Precision *precision, Program *program, const Net *net, const char *kernels_name,
                     KeyList keys, Error *error);
void precision_free(Precision *precision);

static inline bool precision_is_pending(const Precision *precision) {
    return precision->calibration || precision->chosen.program.matrices;
}

// As calibration_run(). After it has returned true, precision_adopt() takes no time.
bool precision_refine(Precision *precision, const atomic_bool *interrupt);
void precision_adopt(Precision *precision);

// Appends the formats' shares of the work, and the error if it is known. Returns whether any is not fp32.
bool precision_describe(const Precision *precision, char *text, size_t size);
