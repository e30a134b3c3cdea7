// The HTML page for reviewed games. It is one file with its style, script and pictures, and is made from the
// annotated PGN alone.
#pragma once

#include "base/text_builder.h"
#include "chess/pgn_stream.h"

// A page is its start, any number of games, and its end. Each of these appends to `page`, which the caller
// may empty in between.
void page_start(TextBuilder *page);
void page_end(TextBuilder *page);

// Adds the games in what review_entry() has written, and passes over the bad ones.
bool page_add_games(TextBuilder *page, Text annotated, Error *error);
