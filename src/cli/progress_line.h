// A line on the terminal that says how far a long job has come. It is shown only if standard error is one.
#pragma once

#include "base/error.h"

typedef struct ProgressLine {
    bool is_wanted;
    _Atomic int width; // Of what stands there now.
    double start_time, start_share, shown_time;
} ProgressLine;

// The time left is estimated from now on. `share` of the job is done already.
void progress_start(ProgressLine *line, double share);

// Shows `count` with the word before it, and the share and the time left unless `share` is 0. It may be
// called often.
void progress_show(ProgressLine *line, const char *word, int64_t count, double share);

// For a pause, which says nothing of the time that is left.
void progress_leave_out(ProgressLine *line, double milliseconds);

// Call it before anything else is printed on the terminal.
void progress_erase(ProgressLine *line);

// As STDERR_NOTICES, but it erases the line first.
Notifier progress_notices(ProgressLine *line);
