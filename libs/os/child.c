#include "os/child.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/clock.h"
#include "os/paths.h"

// A process that is stuck inside a driver may never die, so after killing one we wait at most DYING_MS.
enum { LONGEST_POLL_MS = 1000, DYING_MS = 2000 };

static const char SILENCE_VARIABLE[] = "LEEWARD_SILENCE_SECONDS";

struct Child {
    Process *process;
    bool has_ended;
    Notifier lines;
    double silence_seconds, silent_ms;
    int length;
    char line[CHILD_LINE_SIZE];
};

static bool override_silence(double *seconds, Error *error) {
    const char *value = getenv(SILENCE_VARIABLE);
    return !value || !*value || (text_to_real(text_trim(text_of(value)), seconds) && *seconds > 0) ||
           FAIL(error, "%s is '%.200s', and must be a number above 0", SILENCE_VARIABLE, value);
}

Child *child_start(const char *const *arguments, double silence_seconds, Notifier lines, Error *error) {
    char program[PATH_SIZE];
    const char *command[MAX_PROCESS_ARGUMENTS + 1] = {program};
    for (int i = 0; arguments[i]; i++) {
        assert(i + 1 < MAX_PROCESS_ARGUMENTS);
        command[i + 1] = arguments[i];
    }
    Child *child = calloc(1, sizeof *child);
    if (!child)
        error_set(error, "out of memory");
    else if (!path_of_program(program))
        error_set(error, "cannot find this program's own file, to run it again");
    else if (override_silence(&silence_seconds, error))
        child->process = process_start(command, error);
    if (!child || !child->process) {
        free(child);
        return NULL;
    }
    child->lines = lines;
    child->silence_seconds = silence_seconds;
    return child;
}

static void end_line(Child *child) {
    if (child->length && child->line[child->length - 1] == '\r')
        child->length--;
    child->line[child->length] = '\0';
    if (child->lines.emit)
        child->lines.emit(child->lines.context, child->line);
    child->length = 0;
    child->silent_ms = 0;
}

// Returns whether anything came.
static bool receive(Child *child, int wait_ms) {
    char bytes[CHILD_LINE_SIZE];
    const double start = clock_ms();
    const int count = process_read(child->process, bytes, sizeof bytes, wait_ms);
    // A longer wait means that we were suspended, as by Ctrl-Z, and the child with us.
    child->silent_ms += fmin(clock_ms() - start, LONGEST_POLL_MS);
    for (int i = 0; i < count; i++) {
        if (bytes[i] == '\n')
            end_line(child);
        else if (child->length < CHILD_LINE_SIZE - 1)
            child->line[child->length++] = bytes[i];
    }
    return count > 0;
}

static void kill_child(Child *child) {
    process_kill(child->process);
    const double deadline = clock_ms() + DYING_MS;
    while (!process_has_ended(child->process, &(ChildOutcome){0}) && clock_ms() < deadline)
        clock_sleep_ms(1);
    child->has_ended = true;
}

// The end of the output does not show whether the child has ended: the child may have closed it, or passed it
// to children of its own.
bool child_poll(Child *child, int wait_ms, ChildOutcome *outcome) {
    if (receive(child, wait_ms) && child->silent_ms == 0)
        return false;
    child->has_ended = process_has_ended(child->process, outcome);
    if (!child->has_ended && child->silent_ms > 1000 * child->silence_seconds) {
        kill_child(child);
        *outcome = (ChildOutcome){.end = CHILD_TIMED_OUT};
    }
    while (child->has_ended && receive(child, 0)) {
    }
    if (child->has_ended && child->length)
        end_line(child);
    return child->has_ended;
}

void child_send(Child *child, const char *line) {
    process_write(child->process, line, strlen(line));
    process_write(child->process, "\n", 1);
}

void child_explain_death(const Child *child, ChildOutcome outcome, Error *error) {
    if (outcome.end == CHILD_CRASHED) {
        char name[96];
        process_name_crash(outcome.code, name, sizeof name);
        error_set(error, "it crashed with %s", name);
    } else if (outcome.end == CHILD_TIMED_OUT) {
        error_set(error, "it hung, and was stopped after %g s of silence; %s sets that limit",
                  child->silence_seconds, SILENCE_VARIABLE);
    } else {
        error_set(error, "it crashed with exit status %d", outcome.code);
    }
}

void child_close(Child *child) {
    if (!child->has_ended)
        kill_child(child);
    process_close(child->process);
    free(child);
}
