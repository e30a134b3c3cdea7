#include "cli/isolate.h"

#include <stdio.h>
#include <string.h>

#include "cli/modes.h"
#include "options/options.h"
#include "os/child.h"

static const struct {
    const char *name;
    IsolatedTask *run;
} TASKS[] = {
    {"check-gpu", check_gpu_task},       {"describe-gpu", describe_gpu_task},
    {"has-provider", has_provider_task}, {"list-gpu-backends", list_gpu_backends_task},
    {"measure-gpu", measure_gpu_task},   {"survey-libraries", survey_libraries_task},
    {"test-backend", test_backend_task}, {"test-settings", test_settings_task},
    {"time-backend", time_backend_task},
};

// Drivers print on standard output too, so each of the child's own lines has MARK and then its kind.
enum { MARK = '\x1f' };
typedef enum { KIND_LINE = 'L', KIND_ALIVE = 'A', KIND_ERROR = 'E', KIND_DONE = 'D' } LineKind;

enum { POLL_MS = 50 };

static void send_lines(LineKind kind, const char *text) {
    Text rest = text_of(text);
    do {
        const Text line = text_next_part(&rest, '\n');
        printf("%c%c%.*s\n", MARK, (char)kind, line.length, line.start);
    } while (rest.length);
    fflush(stdout);
}

static void send_line(void *context, const char *text) {
    (void)context;
    send_lines(KIND_LINE, text);
}

static void send_sign_of_life(void *context, const char *text) {
    (void)context;
    (void)text;
    send_lines(KIND_ALIVE, "");
}

const Notifier SIGNS_OF_LIFE = {send_sign_of_life, NULL};

static IsolatedTask *task_named(const char *name) {
    for (int i = 0; i < COUNT_OF(TASKS); i++)
        if (strcmp(name, TASKS[i].name) == 0)
            return TASKS[i].run;
    return NULL;
}

// The arguments are the task, its argument, and the three parts of a BackendChoice.
bool run_isolated_task(char **arguments, int count, Notifier notices, Error *error) {
    (void)notices;
    static Settings settings;
    settings_init(&settings);
    BackendChoice *choice = &settings.backend;
    IsolatedTask *task = count == 5 ? task_named(arguments[0]) : NULL;
    if (!task || !text_copy(text_of(arguments[2]), choice->name, sizeof choice->name) ||
        !text_copy(text_of(arguments[3]), choice->options, sizeof choice->options) ||
        !text_copy(text_of(arguments[4]), choice->weights, sizeof choice->weights))
        return FAIL(error, ISOLATED_MODE " is for the program's own use");
    process_become_child();
    if (task(&settings, arguments[1], (Notifier){send_line, NULL}, error))
        send_lines(KIND_DONE, "");
    else
        send_lines(KIND_ERROR, error->message);
    return true;
}

// What the parent has heard from the child.
typedef struct Report {
    Notifier lines;
    bool is_done, has_failed;
    Error error;
} Report;

static void receive_line(void *context, const char *text) {
    Report *report = context;
    const char *mark = strchr(text, MARK);
    const int foreign = mark ? (int)(mark - text) : (int)strlen(text);
    if (foreign)
        notify(STDERR_NOTICES, "%.*s", foreign, text);
    const int kind = mark ? mark[1] : 0;
    if (kind == KIND_LINE)
        notify(report->lines, "%s", mark + 2);
    if (kind == KIND_ERROR)
        text_append(report->error.message, sizeof report->error.message, "%s%s",
                    report->has_failed ? "\n" : "", mark + 2);
    report->has_failed |= kind == KIND_ERROR;
    report->is_done |= kind == KIND_DONE;
}

TaskEnd run_isolated(const char *task, const char *argument, const Settings *settings, double silence_seconds,
                     Notifier lines, Error *error) {
    const BackendChoice *choice = &settings->backend;
    const char *const arguments[] = {ISOLATED_MODE,   task, argument, choice->name, choice->options,
                                     choice->weights, NULL};
    Report report = {.lines = lines};
    // So that what a driver says on standard error comes after the heading that it belongs to.
    fflush(stdout);
    Child *child = child_start(arguments, silence_seconds, (Notifier){receive_line, &report}, error);
    if (!child)
        return TASK_FAILED;
    ChildOutcome outcome;
    while (!child_poll(child, POLL_MS, &outcome)) {
    }
    child_explain_death(child, outcome, error);
    child_close(child);
    // A driver may also call exit(), with any status.
    if (outcome.end != CHILD_EXITED || outcome.code != 0 || !(report.is_done || report.has_failed)) {
        if (report.has_failed)
            text_append(error->message, sizeof error->message, "; before that: %s", report.error.message);
        return TASK_DIED;
    }
    if (report.has_failed)
        *error = report.error;
    return report.has_failed ? TASK_FAILED : TASK_DONE;
}
