// The engine's side of the race. It starts the process that races, lets that use the card only while the
// engine is idle, and stores what it finds. If the process dies or hangs, the candidate on trial is dropped,
// and another process goes on.
#pragma once

#include "backends/gpu/race/wire.h"
#include "os/child.h"

typedef struct Racer {
    // The caller sets these, down to the blank line, and zeroes the rest.
    RaceRecord record;
    CacheKey key;
    const char *backend;
    char options[2 * PATH_SIZE], weights[PATH_SIZE];
    double seconds; // How long the race may use the card.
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

// Runs the race, and returns true once this process will race no more. It returns false within milliseconds
// of `*interrupt` being set, and a later call then goes on. `interrupt` may be NULL.
bool racer_run(Racer *racer, const atomic_bool *interrupt);

// Ends the race at once. What it has found is stored, and the engine's next start goes on from there.
void racer_stop(Racer *racer);
