// The settings that change what an evaluation puts into a node, or what is proven from it. All of a graph is
// made under one set of them.
#pragma once

#include "mcts/contempt.h"

enum {
    SETTING_POLICY_TEMPERATURE,
    SETTING_HISTORY_FILL,
    SETTING_STICKY_ENDGAMES,
    SETTING_FINISH_ENDGAMES,
    SETTING_CONTEMPT_RATIO,
    SETTING_CONTEMPT_SHIFT,
    SETTING_CONTEMPT_MAX_SCALE,
    GRAPH_SETTING_COUNT
};

// A graph file holds this as it is.
typedef struct GraphSettings {
    float values[GRAPH_SETTING_COUNT];
    // The shift of contempt depends on the search: on the side to move, and on `go infinite`. This is the one
    // that the options give for playing as White, and so tells whether the options are the same.
    float shift_in_play;
} GraphSettings;

// `engine` is the side that the search plays for, if `is_playing`; in analysis it plays for neither.
GraphSettings graph_settings_for(const SearchParams *params, Color engine, bool is_playing);

// Whether the two are the same. If not, `differences` lists what was otherwise in `made`, by the options'
// names.
bool graph_settings_agree(const GraphSettings *made, const GraphSettings *now, Error *differences);

// Whether searches under these options could have made such a graph, and so would go on with it.
bool graph_settings_allow(const GraphSettings *made, const SearchParams *params, Error *differences);

// A file of format 1 has only a hash of its settings. This finds those that have the hash, provided that they
// differ from the present ones in one option at most.
bool graph_settings_from_hash(uint64_t hash, const SearchParams *params, GraphSettings *made);
