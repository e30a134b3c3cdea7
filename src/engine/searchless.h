// Play without a search: by the policy head, or by the value head.
#pragma once

#include "mcts/search/limits.h"
#include "options/settings.h"

// Turns a search into a tiny one that gives the head's move: of the root alone for the policy, or with one
// visit for each move for the value. It must run on an empty graph. PLAY_SEARCH changes nothing.
void searchless_apply(MoveSource move_source, const Position *position, SearchParams *params,
                      SearchLimits *limits);
