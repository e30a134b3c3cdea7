// Rules of thumb for won positions, where a net's value is the same for every move and shows no way forward.
#pragma once

#include "chess/position.h"

// Whether one side has a bare king, and the other the men to force mate.
bool is_mating_ending(const Position *position, Color *winner);

// Roughly the plies that `winner` needs to mate. It falls with each capture and pawn step, and as the other
// king is hemmed in.
float plies_to_win(const Position *position, Color winner);

// In a mating ending, whether the bare king can draw at once, by taking a man without which there is no mate.
bool loses_needed_man(const Position *position, Color winner);

// In a mating ending, roughly the chance that the mate comes before the 50-move rule draws.
// A counter that has reached the limit already is no obstacle: that game is being played on without the rule.
float chance_to_mate_in_time(const Position *position, Color winner);
