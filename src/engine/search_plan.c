#include "engine/search_plan.h"

#include "engine/searchless.h"
#include "engine/strength.h"
#include "mcts/contempt.h"

bool search_params_of(const Settings *settings, SearchParams *params, Error *error) {
    *params = settings->search;
    params->contempt.elo_lead = settings->rating_advantage;
    return contempt_lead(settings->contempt, settings->opponent, &params->contempt.elo_lead, error);
}

static bool is_weakened(const Settings *settings, const SearchLimits *limits) {
    return settings->limits_strength && !limits->infinite && !limits->mate;
}

bool search_is_isolated(const Settings *settings, const SearchLimits *limits) {
    return is_weakened(settings, limits) || settings->move_source != PLAY_SEARCH;
}

bool search_plan(const Settings *settings, const Position *position, SearchParams *params,
                 SearchLimits *limits, Error *error) {
    if (!search_params_of(settings, params, error))
        return false;
    if (settings->nodes_limit && (!limits->nodes || limits->nodes > settings->nodes_limit))
        limits->nodes = settings->nodes_limit;
    if (is_weakened(settings, limits))
        strength_limit(settings->elo, params, limits);
    searchless_apply(settings->move_source, position, params, limits);
    return true;
}
