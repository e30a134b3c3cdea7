// Tasks that load a vendor's driver. Each runs in a child process, so that a crash or a hang is a result.
#pragma once

#include "options/settings.h"

// The hidden mode that the child starts in.
#define ISOLATED_MODE "isolated-task"

// A survey only loads libraries and lists devices, but a driver may take many seconds to wake its cards.
enum { SURVEY_SILENCE_SECONDS = 60 };

// How long a task that opens a backend may be silent. Compiling or calibrating a large net takes minutes.
enum { BACKEND_SILENCE_SECONDS = 300 };

// A task runs in the child. Of its settings only `backend` is the parent's, with its name, options and net;
// the rest are the defaults. `lines` go to the parent, and so does the error if the task returns false.
typedef bool IsolatedTask(Settings *settings, const char *argument, Notifier lines, Error *error);

// Each task has a row in the table of isolate.c.
IsolatedTask check_gpu_task, describe_gpu_task, list_gpu_backends_task, measure_gpu_task;
IsolatedTask has_provider_task, survey_libraries_task, test_backend_task, test_settings_task,
    time_backend_task;

// For a task's remarks that nobody needs to read: they only tell the parent that it is not hung.
extern const Notifier SIGNS_OF_LIFE;

typedef enum {
    TASK_DONE,
    TASK_FAILED, // It gave false, or could not be started.
    TASK_DIED,   // It crashed, or was silent for too long.
} TaskEnd;

// Unless the task is done, the error says why. The variable LEEWARD_SILENCE_SECONDS overrides the limit.
TaskEnd run_isolated(const char *task, const char *argument, const Settings *settings, double silence_seconds,
                     Notifier lines, Error *error);

// Runs ISOLATED_MODE, in the child.
bool run_isolated_task(char **arguments, int count, Notifier notices, Error *error);
