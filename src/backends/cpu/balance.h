// Finds each dense layer's Balance, by which int8 evens out the layer's inputs before it rounds them.
//
// The shift takes away an input's mean, which the layer then adds back exactly. The factor shares a channel's
// size between the input and its weights, so that both come out equally large: that makes the sum of their
// rounding errors least. It also has a random sign, so that no pattern in the inputs survives the rotation.
#pragma once

#include "backends/cpu/execute.h"

// A run of the net in fp32 on a few positions, which watches what goes into each layer.
typedef struct Survey {
    const Program *program;
    Workspace workspace;
    EvalRequest *requests;
    double *sums; // Laid out as the program's balances: each input's squares, and then its values.
    int *rows;    // How many each matrix has seen.
    int done;     // Instructions so far, over all chunks of the positions.
} Survey;

// The program must be in fp32. Call survey_free() even after a failure.
bool survey_start(Survey *survey, const Program *program, NetTraits traits, Error *error);
void survey_free(Survey *survey);

// Runs one more instruction. After the last it fills in the program's balances, and returns false.
bool survey_advance(Survey *survey);
