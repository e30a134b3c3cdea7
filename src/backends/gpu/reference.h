// What the CPU makes of some positions in fp32, to check a GPU against; and how fast it is.
#pragma once

#include "backends/backend.h"

// The counts are primes, so that repeating them through a batch lines up with no tile of a kernel.
enum { START_POSITIONS = 5, RACE_POSITIONS = 61 };

typedef struct Reference {
    int count;
    EvalRequest *requests;
    EvalResult *expected;
    double core_rate; // Evaluations per second on one core.
} Reference;

// Long work calls this between its parts. A zeroed one does nothing.
typedef void (*Pulse)(void);

// It is kept in the cache, since a large net takes seconds. Call reference_free() even after a failure.
bool reference_make(Reference *reference, const Net *net, int count, Pulse pulse, Error *error);
void reference_free(Reference *reference);
