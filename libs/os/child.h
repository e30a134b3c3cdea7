// This same program, run again in a process of its own, for work that may crash or hang.
#pragma once

#include "os/process.h"

enum { CHILD_LINE_SIZE = 16384 }; // A longer line is cut.

typedef struct Child Child;

// `arguments` follow the program's name, and end in NULL. The child shares our standard error, and does not
// outlive this process; on Linux it ends with the thread that starts it. It counts as hung once it has
// written no line for `silence_seconds`, which the variable LEEWARD_SILENCE_SECONDS overrides.
Child *child_start(const char *const *arguments, double silence_seconds, Notifier lines, Error *error);

// Passes on the lines of the child's standard output, and waits at most `wait_ms` for some. It kills a child
// that has hung; only the time spent in this function counts as silence. Returns whether
// the child has ended.
bool child_poll(Child *child, int wait_ms, ChildOutcome *outcome);

// Writes a line to its standard input. If it has ended, child_poll() says so.
void child_send(Child *child, const char *line);

// Describes an end that was not meant, as in "it crashed with signal 6 (Aborted)".
void child_explain_death(const Child *child, ChildOutcome outcome, Error *error);

// Kills it if it is still running.
void child_close(Child *child);
