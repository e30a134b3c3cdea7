// The race: each candidate is checked against the CPU at every batch size, timed beside the best path so far,
// and kept if it is right and faster. It runs code that has never met this card, so it has a process of its
// own.
#pragma once

#include "backends/gpu/race/link.h"

typedef enum {
    RACE_ENDED,   // If the record is not complete, the error says why.
    RACE_RESTART, // A candidate has broken the device. Another process can go on from the record.
} RaceEnd;

// Runs the trials that the record has no verdict for yet, and adds their verdicts to it.
RaceEnd race_run(GpuContext *context, const RaceRules *rules, RaceRecord *record, RaceLink link,
                 Error *error);
