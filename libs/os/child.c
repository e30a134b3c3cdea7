#include "os/child.h"

#include <assert.h>

#include "os/clock.h"
#include "os/process.h"
#include "os/system.h"

// Lines are cut at LINE_SIZE. A process that is stuck inside a driver may never die, so it has DYING_MS.
enum { LINE_SIZE = 4096, POLL_MS = 50, LONGEST_POLL_MS = 1000, DYING_MS = 2000 };

typedef struct Listener {
    Notifier lines;
    double silent_ms;
    int length;
    char line[LINE_SIZE];
} Listener;

static void end_line(Listener *listener) {
    if (listener->length && listener->line[listener->length - 1] == '\r')
        listener->length--;
    listener->line[listener->length] = '\0';
    if (listener->lines.emit)
        listener->lines.emit(listener->lines.context, listener->line);
    listener->length = 0;
    listener->silent_ms = 0;
}

// Returns whether anything came.
static bool receive(Listener *listener, Process *process, int wait_ms) {
    char bytes[LINE_SIZE];
    const double start = clock_ms();
    const int count = process_read(process, bytes, sizeof bytes, wait_ms);
    // A longer wait means that we were suspended, as by Ctrl-Z, and the child with us.
    listener->silent_ms += fmin(clock_ms() - start, LONGEST_POLL_MS);
    for (int i = 0; i < count; i++) {
        if (bytes[i] == '\n')
            end_line(listener);
        else if (listener->length < LINE_SIZE - 1)
            listener->line[listener->length++] = bytes[i];
    }
    return count > 0;
}

// The end of the output tells nothing: the child may have closed it, or passed it to children of its own.
static bool await_end(Listener *listener, Process *process, double silence_ms, ChildOutcome *outcome) {
    while (!process_has_ended(process, outcome)) {
        if (listener->silent_ms > silence_ms)
            return false;
        receive(listener, process, POLL_MS);
    }
    while (receive(listener, process, 0)) {
    }
    return true;
}

bool child_run(const char *const *arguments, double silence_ms, Notifier lines, ChildOutcome *outcome,
               Error *error) {
    char program[PATH_SIZE];
    const char *command[MAX_PROCESS_ARGUMENTS + 1] = {program};
    for (int i = 0; arguments[i]; i++) {
        assert(i + 1 < MAX_PROCESS_ARGUMENTS);
        command[i + 1] = arguments[i];
    }
    if (!system_executable(program))
        return FAIL(error, "cannot find this program's own file, to run it again");
    Process *process = process_start(command, error);
    if (!process)
        return false;
    Listener listener = {.lines = lines};
    if (!await_end(&listener, process, silence_ms, outcome)) {
        process_kill(process);
        await_end(&listener, process, listener.silent_ms + DYING_MS, outcome);
        *outcome = (ChildOutcome){.end = CHILD_TIMED_OUT};
    }
    if (listener.length)
        end_line(&listener);
    process_close(process);
    return true;
}
