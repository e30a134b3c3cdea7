// What the CPU makes of some positions in fp32, to check a GPU against; and how fast it is.
#pragma once

#include "backends/backend.h"

// The counts are primes, so that repeating them through a batch lines up with no tile of a kernel.
enum { START_POSITIONS = 5, RACE_POSITIONS = 61 };

typedef struct Reference {
    int count;
    EvalRequest *requests;
    EvalResult *expected; // NULL until the requests have been evaluated.
    double core_rate;     // Evaluations per second on one core.
} Reference;

// Long work calls this between its parts, to show that it is alive. It may be NULL.
typedef void (*Pulse)(void);

// The backend whose results count as right. It is opened only if they are not in the cache.
typedef struct ReferenceSource {
    const Net *net;
    uint64_t hash; // Of the net, and of any setting that changes its results.
    Backend *(*open)(const Net *net, KeyList keys, Error *error);
    KeyList keys;
} ReferenceSource;

// Our own CPU backend in fp32, for a net that has ops.
ReferenceSource reference_on_own_cpu(const Net *net);

// Fills in the requests. Call reference_free() even after a failure.
bool reference_take_samples(Reference *reference, NetTraits traits, int count, Error *error);

// Fills in the expected results and the speed. They are kept in the cache, since a large net takes seconds.
bool reference_evaluate(Reference *reference, ReferenceSource source, Pulse pulse, Error *error);

// Fails unless `rate`, the device's evaluations per second, is above that of all the CPU's cores together.
bool reference_is_outrun(const Reference *reference, const char *device, double rate, Error *error);

void reference_free(Reference *reference);
