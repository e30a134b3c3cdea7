// How a search calls out to the program around it.
#pragma once

#include "mcts/search/report.h"

typedef enum {
    ANSWER_SEARCHED,
    ANSWER_GUESSED, // It fell due before the root had an evaluation. The report has one move, and no scores.
    ANSWER_GAME_OVER,
    ANSWER_FAILED,
} AnswerKind;

// The timekeeper's thread calls these. In an answer, the move to play is the report's first.
typedef struct SearchListener {
    void (*progress)(void *context, const SearchReport *report); // Optional.
    void (*answer)(void *context, const SearchReport *report, AnswerKind kind);
    Notifier notifier;
    void *context;
} SearchListener;

// Work that needs the graph to stand still in the middle of a search, such as saving it. Once `due` (by
// clock_ms) has come, the workers finish their batches, `run` is called, and they go on. `run` must move
// `due` into the future. A zeroed task is none.
typedef struct ExclusiveTask {
    const _Atomic double *due;
    void (*run)(void *context);
    void *context;
} ExclusiveTask;
