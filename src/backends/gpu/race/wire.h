// The lines between the engine and the process that races for it.
//
// The race prints WIRE_PULSE before each step, and waits for the engine to answer with an empty line. So it
// stands still whenever the engine is not listening, as during a search. The engine sends the record after
// its first answer.
#pragma once

#include "backends/gpu/race/record.h"

// The hidden mode that the process starts in. Its arguments are a backend's name, its options and the net.
#define RACE_MODE "gpu-race"

// A key that opens a GPU backend for that process, with no path loaded.
#define RACE_KEY "for_race"

// Drivers print on standard output too, so each of the race's lines starts with one of these.
#define WIRE_PULSE "\x1fpulse"
#define WIRE_RECORD "\x1frecord "
#define WIRE_ENDED                                                                                           \
    "\x1f"                                                                                                   \
    "ended " // With the reason, if the record is not complete.

enum { RECORD_TEXT_SIZE = 2 * sizeof(RaceRecord) + 1 };

void record_to_text(const RaceRecord *record, char text[RECORD_TEXT_SIZE]);

// False, with the record as it was, unless the text is a whole one.
bool record_from_text(RaceRecord *record, Text text);

// Tells the engine that there will be no race, and why.
void race_refuse(const char *reason);

// Races in this process, on standard input and output.
bool race_serve(GpuContext *context, const RaceRules *rules, Error *error);
