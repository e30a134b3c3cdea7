// The engine's side of the race. It starts the process that races, lets that use the card only while the
// engine is idle, and stores what it finds. If the process dies or hangs, the candidate on trial is dropped,
// and another process goes on.
#pragma once

#include "backends/gpu/race/wire.h"
#include "os/child.h"

typedef struct Racer {
    // Set these, and zero the rest.
    RaceRecord record;
    CacheKey key;
    const char *backend;
    char options[2 * PATH_SIZE], weights[PATH_SIZE];
    double seconds; // For which the race may use the card.
    Notifier notifier, progress;

    Child *child;
    bool has_lock;
    int lock; // A descriptor. It keeps other engines from racing for this record at the same time.
    double waited_ms, raced_ms;
    RaceRecord at_launch;
    int pulses, answers;
    bool has_ended;
    Error reason; // Why it has ended before the record was complete.
} Racer;

// Returns true once the race is over, for this run. It returns within milliseconds of `interrupt`, which may
// be NULL, and a later call goes on.
bool racer_run(Racer *racer, const atomic_bool *interrupt);

// Ends the race for this run, at once.
void racer_stop(Racer *racer);
