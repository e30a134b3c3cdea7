// How the race reaches the engine's process, which started it.
#pragma once

#include "backends/gpu/race/record.h"
#include "backends/gpu/reference.h"

typedef struct RaceLink {
    Pulse pulse; // Tells the engine that the race is alive, and returns once the card may be used.
    void (*publish)(const RaceRecord *record); // Sends the record, which the race does after each change.
} RaceLink;
