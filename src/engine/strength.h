// UCI_Elo: weaker play, by less search and more chance.
#pragma once

#include "mcts/params.h"
#include "mcts/search/limits.h"

// Changes a search so that the built-in net plays at about that rating. Tighter limits stay.
void strength_limit(int elo, SearchParams *params, SearchLimits *limits);
