// The file that --pgn appends to. It gets each game whole and once, through a full disk or a kill. Several
// processes may share it.
#pragma once

#include "base/error.h"

// How to find a game's text in the file, if it has been written. A zeroed one finds nothing.
typedef struct PgnTrace {
    int64_t offset; // The file's size before the game was written. Other games may have come in between.
    uint32_t size, checksum;
} PgnTrace;

typedef struct PgnFile {
    const char *path; // NULL if there is no file.
    int descriptor;
    bool is_regular; // A pipe or a device can be neither read back nor synced.
} PgnFile;

// `path` must outlive it. If the file ends within a game, the next one is set apart from that.
bool pgn_file_open(PgnFile *file, const char *path, Notifier notices, Error *error);
void pgn_file_close(PgnFile *file);

// One thread at a time may call these two. After a failure the file is as it was.
PgnTrace pgn_file_trace(const PgnFile *file, const char *text);
bool pgn_file_append(const PgnFile *file, const char *text, Error *error);

bool pgn_file_sync(const PgnFile *file, Error *error);
bool pgn_file_holds(const PgnFile *file, PgnTrace trace);
