// Sharpens or softens the net's win, draw and loss, and shifts them for an assumed lead in Elo. The method
// and its formulas are lc0's WDL rescaling, so that its options mean the same here.
//
// The three are read as a logistic variable with centre mu and scale s, which wins above 1 and loses below
// -1.
#pragma once

#include "mcts/params.h"
#include "mcts/score.h"

typedef struct Contempt {
    float ratio; // Multiplies s.
    float shift; // Times s squared, moves mu in White's favour.
    float max_scale, objectivity;
} Contempt;

// `engine` is the side that the search plays for, if `is_playing`.
Contempt contempt_for(const ContemptParams *params, Color engine, bool is_playing);

// Changes a net's evaluation, which is for `side`, before it enters the graph.
Score contempt_apply(const Contempt *contempt, Score score, Color side);

// Takes the shift back out of a score for `side`, as far as the user wants. Returns mu, or 0 at the extremes.
float contempt_for_display(const Contempt *contempt, Score *score, Color side);

// The Elo lead that `contempt` ("20", or "name=20,other=-10") gives against that opponent. Leaves *lead alone
// if nothing in it applies.
bool contempt_lead(const char *contempt, const char *opponent, float *lead, Error *error);
