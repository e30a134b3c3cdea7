// Another process, with pipes to its standard input and output. child.h adds lines and time limits.
#pragma once

#include "base/error.h"

typedef enum { CHILD_EXITED, CHILD_CRASHED, CHILD_TIMED_OUT } ChildEnd;

typedef struct ChildOutcome {
    ChildEnd end;
    int code; // The exit status, or for a crash the signal; on Windows, the exception's code.
} ChildOutcome;

enum { MAX_PROCESS_ARGUMENTS = 32 };

typedef struct Process Process;

// `arguments` start with the program's path, and end in NULL.
Process *process_start(const char *const *arguments, Error *error);

// Reads from its standard output. Gives 0 if nothing comes, after at most `wait_ms`.
int process_read(Process *process, char *bytes, int size, int wait_ms);

// Writes to its standard input, and waits while the pipe is full. Nothing happens if it has ended.
void process_write(Process *process, const char *bytes, size_t size);

// Tells, without waiting, whether it has ended. Once it has given true, only process_read() and
// process_close() may follow.
bool process_has_ended(Process *process, ChildOutcome *outcome);

void process_kill(Process *process);
void process_close(Process *process);

// A child calls this first. It then ends when its parent does, ignores the signals that were meant for the
// parent, such as Ctrl-C, and opens no dialog on Windows when it crashes.
void process_become_child(void);

// Writes the code of a crash in words, such as "signal 6 (Aborted)".
void process_name_crash(int code, char *name, size_t size);
