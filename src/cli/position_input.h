// The positions that eval and analyse read: one from each line of standard input, or all of a PGN file.
#pragma once

#include "base/text_builder.h"
#include "chess/pgn_positions.h"
#include "options/settings.h"
#include "os/lines.h"

typedef struct PositionInput {
    const Game *game; // It ends with the position last read.
    double share;     // Of the input that has been read. 0 if its size is unknown.
    int64_t bad_count;

    const char *path;
    bool chess960, adds_fen;
    Notifier notifier;
    PgnPositions games;
    LineReader *lines; // NULL for PGN.
    Game parsed;
    int64_t size, consumed;
} PositionInput;

// The file of --pgn, or an empty string for standard input.
const char *input_path(const Settings *settings);

// Opens it. The error names it.
PgnStream *input_open_games(const Settings *settings, bool main_line_only, Notifier notifier, Error *error);

// Positions of a PGN file always have their FEN in the output; others only with `adds_fen`.
// position_input_close() follows even a failure.
bool position_input_open(PositionInput *input, const Settings *settings, bool adds_fen, Notifier notifier,
                         Error *error);
void position_input_close(PositionInput *input);

// Reads the next position, which gives ENTRY_GAME, and makes `line` the start of its JSON line, up to where
// a field may follow. For a bad line or game, it makes `line` the whole line, with the error.
EntryStatus position_input_next(PositionInput *input, TextBuilder *line, Error *error);

// Whether the next position has yet to be sent. A program that waits for each answer before it sends the
// next line must get it.
bool position_input_is_idle(const PositionInput *input);

// After the last position. It fails if any was bad.
bool position_input_check(const PositionInput *input, Error *error);

// Appends the field game_over with a comma, if the game is over.
void add_game_over(TextBuilder *line, const Game *game);
