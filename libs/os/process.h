// The system's part of child.h. posix/ and windows/ each have it.
#pragma once

#include "os/child.h"

enum { MAX_PROCESS_ARGUMENTS = 32 };

typedef struct Process Process;

// `arguments` start with the program's path, and end in NULL.
Process *process_start(const char *const *arguments, Error *error);

// Reads from its standard output. Gives 0 if nothing comes, after at most `wait_ms`.
int process_read(Process *process, char *bytes, int size, int wait_ms);

// Writes to its standard input, and waits while the pipe is full. Nothing happens if it has ended.
void process_write(Process *process, const char *bytes, size_t size);

// Does not wait. Once it has given true, only process_read() and process_close() may follow.
bool process_has_ended(Process *process, ChildOutcome *outcome);

void process_kill(Process *process);
void process_close(Process *process);

// For the child to call first, so that it ends with its parent and by no signal that was meant for that,
// and opens no dialog when it crashes.
void process_become_child(void);

// Such as "signal 6 (Aborted)", for the code of a crash.
void process_name_crash(int code, char *name, size_t size);
