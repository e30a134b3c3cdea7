// Writes a game with its comments and variations as standard PGN, an item at a time.
#pragma once

#include "base/text_builder.h"
#include "chess/pgn_game.h"

// Start with all but `out` zeroed, and write the tags first.
typedef struct PgnWriter {
    TextBuilder *out;
    int column;
    bool has_movetext;
    bool follows_move; // Then Black's move needs no number.
} PgnWriter;

void pgn_put(PgnWriter *writer, const PgnItem *item);

// Ends the game, with a blank line after it.
void pgn_put_result(PgnWriter *writer, const char *result);

// A move's number as it stands before the move: "12." or "12...".
typedef struct MoveNumber {
    char text[16];
} MoveNumber;

MoveNumber pgn_move_number(int ply);
