// Writes a game with its review, in place of what any earlier review has added.
#pragma once

#include "base/text_builder.h"
#include "chess/pgn_game.h"
#include "review/verdict.h"

// `positions` are those of the game's main line.
void annotate_game(const PgnGame *game, const Game *positions, const GameReview *review, TextBuilder *out);

// The tags with which that starts, which do not depend on the review.
void annotate_heading(const PgnGame *game, TextBuilder *out);
