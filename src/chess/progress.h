// Rules of thumb for won positions, where a net's value is the same for every move and shows no way forward.
#pragma once

#include "chess/position.h"

// Whether one side has a bare king, and the other the men to force mate.
bool is_mating_ending(const Position *position, Color *winner);

// Roughly the plies that `winner` needs to mate. It falls with each capture and pawn step, and as the other
// king is hemmed in.
float plies_to_win(const Position *position, Color winner);
