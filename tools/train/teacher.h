// A UCI engine that runs beside us, and judges positions.
#pragma once

#include <stdio.h>

#include "chess/game.h"

enum { MAX_ITERATIONS = 64, MATE_CENTIPAWNS = 3000 };

typedef struct Teacher {
    FILE *input, *output; // The teacher's standard input and output.
    int process;
} Teacher;

// The teacher's score, for the side to move, and the moves that it preferred.
typedef struct Judgement {
    int centipawns;
    Move best;
    int iterations;
    Move best_by_iteration[MAX_ITERATIONS];
} Judgement;

bool teacher_start(Teacher *teacher, const char *program, Error *error);
void teacher_stop(Teacher *teacher);

// `setup` is the argument of UCI's `position` that gives `position`, which must have a legal move.
bool teacher_judge(Teacher *teacher, const char *setup, const Position *position, int nodes,
                   Judgement *judgement, Error *error);
