// PGN: the main lines of games, read as people save them, and written.
#pragma once

#include "chess/line.h"

typedef enum { PGN_GAME, PGN_END, PGN_BAD } PgnStatus;

// Reads the next game, and moves the cursor past it; or, if it is bad, to the fault. Comments, variations and
// annotations are skipped. A game ends at its result, or else where the tags or the move numbers start again.
// What could be read in two ways is bad.
PgnStatus pgn_read(const char **cursor, Line *line, Notifier notifier, Error *error);

// As pgn_read(), but it keeps only the start position, and so takes games of up to MAX_GAME_PLIES.
PgnStatus pgn_skim(const char **cursor, Position *start, Notifier notifier, Error *error);

// The text of one game; a zeroed one is empty. It has room for the longest Line, and for four tags as long as
// any path.
typedef struct PgnText {
    char text[48 << 10];
} PgnText;

void pgn_write_tag(PgnText *pgn, const char *name, const char *value);

// Appends the tags for an unusual start position, the moves and the result. The caller has written the other
// tags.
void pgn_write_line(PgnText *pgn, const Line *line, const char *result);
