// A search's report as `info` lines, in lc0's form.
#pragma once

#include "mcts/search/search.h"
#include "options/settings.h"

// The settings as they were at `go`: the host may change them while the search reports.
typedef struct InfoFormat {
    DisplaySettings display;
    bool numbers_lines; // MultiPV is above 1.
    float draw_score;   // For White.
} InfoFormat;

// The callbacks of a SearchListener whose context is an InfoFormat.
void info_progress(void *format, const SearchReport *report);
void info_answer(void *format, const SearchReport *report, AnswerKind kind);
