// Playing a move at random, by its share of the visits. The formulas and options are lc0's.
#pragma once

#include "base/random.h"
#include "mcts/search/report.h"

// The index in the report of the move to play, which is 0 unless a temperature is set.
int sample_move(const SearchReport *report, const TemperatureParams *params, Random *random);
