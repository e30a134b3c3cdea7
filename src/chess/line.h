// A start position, and legal moves from it: an opening, or a game of self-play.
#pragma once

#include "chess/fen.h"

enum { MAX_LINE_PLIES = 450 };

typedef struct Line {
    Position start;
    int count;
    Move moves[MAX_LINE_PLIES];
} Line;

// Reads a FEN, an EPD line, or UCI's `position` with or without that word. The moves after `moves` may be in
// coordinates or in SAN.
bool line_parse(const char *text, Line *line, Notifier notifier, Error *error);

// The move must be legal. It fails if the line is full.
bool line_add(Line *line, Move move, Error *error);

// The position after the last move.
Position line_end(const Line *line);
