// FEN and EPD, with X-FEN and Shredder castling.
#pragma once

#include "base/error.h"
#include "chess/position.h"

#define START_FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

// Reads as many FEN fields as there are, and moves the cursor past them. An illegal position is an error.
// A castling right or an en passant square that cannot be is dropped, and squares that are left out are
// empty, each with a notice.
bool fen_parse(const char **cursor, Position *position, Notifier notifier, Error *error);

// Takes the counters `hmvc` and `fmvn` from an EPD line's operations, and ignores the others.
bool epd_apply_operations(const char *operations, Position *position, Error *error);

typedef struct FenText {
    char text[112];
} FenText;

// With all six fields. Castling is in X-FEN: a file's letter only for a rook that is not the outermost.
FenText fen_write(const Position *position);

// Whether this is the standard start position, whatever its counters.
bool position_is_standard_start(const Position *position);
