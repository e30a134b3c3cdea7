// A last task for when the process is told to end: by SIGTERM, SIGINT or SIGHUP, or on Windows from its
// console.
#pragma once

#include "base/error.h"

// From now on such a request runs `task` on a thread of its own, and then ends the process as it would have.
// There is one watch at a time.
bool termination_watch(void (*task)(void *context), void *context, Error *error);

// Ends the watch. If the task is running, it waits for that.
void termination_unwatch(void);
