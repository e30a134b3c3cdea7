// PGN: the main lines of games, read as people save them, and written.
#pragma once

#include <stdio.h>

#include "chess/line.h"

typedef enum { PGN_GAME, PGN_END, PGN_BAD } PgnStatus;

// Reads the next game, and moves the cursor past it; or, if it is bad, to the fault. Comments, variations and
// annotations are skipped. A game ends at its result, or else where the tags or the move numbers start again.
// What could be read in two ways is bad.
PgnStatus pgn_read(const char **cursor, Line *line, Notifier notifier, Error *error);

void pgn_write_tag(FILE *file, const char *name, const char *value);

// The tags for an unusual start, the moves and the result. The caller has written the other tags.
void pgn_write_line(FILE *file, const Line *line, const char *result);
