// Every position of every game of a PGN stream, with its history: from the start to after the last move.
#pragma once

#include "chess/pgn_stream.h"

// Start with all but the stream zeroed. The stream stays the caller's.
typedef struct PgnPositions {
    PgnStream *stream;
    PgnEntry entry; // Of the present game.
    Game game;      // It ends with the present position.
    Move played;    // From there; NO_MOVE after the last move.
    int index;      // Of that move among the entry's items.
} PgnPositions;

// ENTRY_GAME is a position. The others are as for pgn_stream_next().
EntryStatus pgn_positions_next(PgnPositions *positions, Error *error);
void pgn_positions_free(PgnPositions *positions);
