// From the settings to what steers one search.
#pragma once

#include "mcts/search/limits.h"
#include "options/settings.h"

// The search's parameters, with the lead in Elo that Contempt, UCI_Opponent and UCI_RatingAdv give together.
bool search_params_of(const Settings *settings, SearchParams *params, Error *error);

// Whether a search with those limits plays below full strength or without searching. It must then not depend
// on earlier searches.
bool search_is_isolated(const Settings *settings, const SearchLimits *limits);

// Fills in `params`, and narrows `limits` by NodesLimit, UCI_Elo and the searchless modes.
bool search_plan(const Settings *settings, const Position *position, SearchParams *params,
                 SearchLimits *limits, Error *error);
