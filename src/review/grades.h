// Grades and accuracy. The thresholds and the formula are Lichess's, with our expected score as its Win%.
#pragma once

#include "chess/game.h"
#include "review/verdict.h"

// In points.
enum { INACCURACY_DROP = 5, MISTAKE_DROP = 10, BLUNDER_DROP = 15 };

// The least share of human players that makes a move natural.
#define NATURAL_CHANCE 0.15F

// Whether `a` is worth more than `b`. Of two wins the faster mate is, and of two losses the slower.
bool chances_are_better(Chances a, Chances b);

// Sets the grade of the move at `ply`, from its verdict's values.
void grade_move(const Game *game, int ply, Verdict *verdict);

// How much more search the graded move deserves, from 1 on: most where a small error would change its grade.
int grade_doubt(const Verdict *verdict);

// `first` is the side to move in the first position.
float game_accuracy(const GameReview *review, Color first, Color player);

// NAG_NONE for GRADE_NONE.
int grade_nag(Grade grade);

// One word in lower case.
const char *grade_name(Grade grade);

static inline bool grade_is_fault(Grade grade) {
    return grade >= GRADE_INACCURACY;
}
