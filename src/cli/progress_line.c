#include "cli/progress_line.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/modes.h"
#include "os/clock.h"

enum { INTERVAL_MS = 200 };

void progress_start(ProgressLine *line, double share) {
    line->is_wanted = isatty(STDERR_FILENO);
    line->start_time = line->shown_time = clock_ms();
    line->start_share = share;
}

void progress_leave_out(ProgressLine *line, double milliseconds) {
    line->start_time += milliseconds;
}

void progress_show(ProgressLine *line, const char *word, int64_t count, double share) {
    if (!line->is_wanted || clock_ms() < line->shown_time + INTERVAL_MS)
        return;
    line->shown_time = clock_ms();
    char text[96] = "";
    text_append(text, sizeof text, "%s %lld", word, (long long)count);
    if (share > line->start_share) {
        const double left = (line->shown_time - line->start_time) * (1 - share) / (share - line->start_share);
        const long long seconds = (long long)ceil(fmin(left / 1000, 1e9));
        text_append(text, sizeof text, ": %d%% done, %lld:%02lld:%02lld left", (int)(100 * share),
                    seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    line->width = fprintf(stderr, "\r%-*s", line->width, text) - 1;
}

void progress_erase(ProgressLine *line) {
    if (line->width > 0)
        fprintf(stderr, "\r%*s\r", line->width, "");
    line->width = 0;
}

static void emit(void *line, const char *text) {
    progress_erase(line);
    notify(STDERR_NOTICES, "%s", text);
}

Notifier progress_notices(ProgressLine *line) {
    return (Notifier){emit, line};
}
