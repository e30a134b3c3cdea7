// The formats that a program runs in: forced, remembered from an earlier run, or found by calibration.
#pragma once

#include "backends/cpu/calibration.h"
#include "base/keys.h"
#include "os/cache.h"

typedef struct Precision {
    Program *program;
    CacheKey key;
    Calibration *calibration; // While that is under way.
    Variant chosen;           // The calibration's result, until it is adopted.
    bool has_error;
    NetError error;
} Precision;

// Sets the formats by the `precision` key. With `auto`, a net that has no stored calibration runs in fp32
// until precision_refine() and precision_adopt() are done. Call precision_free() even after a failure.
bool precision_start(Precision *precision, Program *program, const Net *net, const char *kernels_name,
                     KeyList keys, Error *error);
void precision_free(Precision *precision);

static inline bool precision_is_pending(const Precision *precision) {
    return precision->calibration || precision->chosen.program.matrices;
}

// Calibrates, and returns true once that is done. It returns false soon after `*interrupt` is set, and a
// later call goes on. Once it is done, precision_adopt() switches to the result in no time.
bool precision_refine(Precision *precision, const atomic_bool *interrupt);
void precision_adopt(Precision *precision);

// Appends the formats' shares of the work, and the error if it is known. Returns whether any is not fp32.
bool precision_describe(const Precision *precision, char *text, size_t size);
