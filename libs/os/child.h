// This same program, run again in a process of its own, for work that may crash or hang.
#pragma once

#include "base/error.h"

typedef enum { CHILD_EXITED, CHILD_CRASHED, CHILD_TIMED_OUT } ChildEnd;

typedef struct ChildOutcome {
    ChildEnd end;
    int code; // The exit status, or for a crash the signal; on Windows, the exception's code.
} ChildOutcome;

enum { CHILD_LINE_SIZE = 16384 }; // A longer line is cut.

typedef struct Child Child;

// `arguments` follow the program's name, and end in NULL. The child shares our standard error, and does not
// outlive the thread that starts it. The variable LEEWARD_SILENCE_SECONDS overrides the limit.
Child *child_start(const char *const *arguments, double silence_seconds, Notifier lines, Error *error);

// Passes on the lines of the child's standard output, and waits at most `wait_ms` for some. It kills a child
// that has written no line for the limit, in which only the time inside this function counts. Returns whether
// the child has ended.
bool child_poll(Child *child, int wait_ms, ChildOutcome *outcome);

// Writes a line to its standard input. If it has ended, child_poll() says so.
void child_send(Child *child, const char *line);

// Such as "it crashed with signal 6 (Aborted)", for an end that was not meant.
void child_explain_death(const Child *child, ChildOutcome outcome, Error *error);

// Kills it if it is still running.
void child_close(Child *child);
