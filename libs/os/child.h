// This same program, run again in a process of its own, for work that may crash or hang.
#pragma once

#include "base/error.h"

typedef enum { CHILD_EXITED, CHILD_CRASHED, CHILD_TIMED_OUT } ChildEnd;

typedef struct ChildOutcome {
    ChildEnd end;
    int code; // The exit status, or for a crash the signal; on Windows, the exception's code.
} ChildOutcome;

// Passes on each line of the child's standard output as it comes, and kills the child once it has written
// no line for `silence_ms`. `arguments` follow the program's name, and end in NULL. The child has no input,
// and shares our standard error. False only if it cannot be started.
bool child_run(const char *const *arguments, double silence_ms, Notifier lines, ChildOutcome *outcome,
               Error *error);
