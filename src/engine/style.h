// Play without a search: by the policy head, or by the value head.
#pragma once

#include "mcts/search/limits.h"
#include "options/settings.h"

// Those are tiny searches, on an empty graph: of the root alone, or of each move once.
void style_apply(PlayStyle style, const Position *position, SearchParams *params, SearchLimits *limits);
