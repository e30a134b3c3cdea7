// The games of a PGN file, one at a time, in memory that does not grow with the file. A bad game is passed
// over, and those after it are read. The text comes out as UTF-8: other bytes are taken for Windows-1252,
// which includes Latin-1.
#pragma once

#include "chess/pgn_game.h"

enum { MAX_GAME_BYTES = 4 << 20 };

typedef struct PgnStream PgnStream;

typedef enum {
    ENTRY_GAME,
    ENTRY_BAD, // The error names the line and the fault. Reading may go on.
    ENTRY_END,
    ENTRY_FAILED, // The file is unreadable or no text, or has a game beyond MAX_GAME_BYTES.
} EntryStatus;

// Its texts are valid until the next game is read.
typedef struct PgnEntry {
    const PgnGame *game; // NULL if it is bad.
    Text text;
    int64_t number; // From 1. Bad games count.
    // Where it starts and ends, as shares of the file. Both are 0 if the size is unknown, as a pipe's is.
    double from, to;
} PgnEntry;

// The file may be gzipped, and a NULL path is standard input. `main_line_only` is as for pgn_game_read().
PgnStream *pgn_stream_open(const char *path, bool main_line_only, Notifier notifier, Error *error);

// The bytes must outlive the stream.
PgnStream *pgn_stream_of_text(const char *text, size_t size, bool main_line_only, Notifier notifier,
                              Error *error);

// Harmless on NULL.
void pgn_stream_close(PgnStream *stream);

EntryStatus pgn_stream_next(PgnStream *stream, PgnEntry *entry, Error *error);
