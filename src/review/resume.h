// Tells how much of a game's review an earlier run has written.
#pragma once

#include "chess/pgn_stream.h"

typedef enum {
    WRITTEN_WHOLE,
    WRITTEN_IN_PART, // The text ends within the review, or before it.
    WRITTEN_OTHER,   // The text is something else.
    WRITTEN_FAILED,
} WrittenState;

// `written` starts where review_entry()'s text for that game would, and a NUL follows it. If the review is
// whole, `written` is shortened to it.
WrittenState review_find_written(const PgnEntry *original, Text *written, Error *error);
