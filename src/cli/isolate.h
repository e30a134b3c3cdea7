// Tasks that load a vendor's driver. Each runs in a child process, so that a crash or a hang is a result.
#pragma once

#include "options/settings.h"

// The hidden mode that the child starts in.
#define ISOLATED_MODE "isolated-task"

// A survey only loads libraries and lists devices, but a driver may take many seconds to wake its cards.
enum { SURVEY_SILENCE_SECONDS = 60 };

// How long a task that opens a backend may be silent. Compiling or calibrating a large net takes minutes.
enum { BACKEND_SILENCE_SECONDS = 300 };

// Runs in the child. The settings are the defaults, but for the parent's `backend`: its name, options and
// net. `lines` go to the parent, and so does the error after false.
typedef bool IsolatedTask(Settings *settings, const char *argument, Notifier lines, Error *error);

// Each has a row in the table of isolate.c.
IsolatedTask check_gpu_task, describe_gpu_task, list_gpu_backends_task, measure_gpu_task;
IsolatedTask survey_libraries_task, test_backend_task, test_settings_task, time_backend_task;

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

// The hidden mode itself.
bool run_isolated_task(char **arguments, int count, Notifier notices, Error *error);
