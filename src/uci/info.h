// A search's report as `info` lines, in lc0's form.
#pragma once

#include "mcts/search/search.h"
#include "options/settings.h"

// The settings as they were at `go`: the host may change them while the search reports.
typedef struct InfoStyle {
    DisplaySettings display;
    bool numbers_lines; // MultiPV is above 1.
    float draw_score;   // For White.
} InfoStyle;

// The callbacks of a SearchListener whose context is an InfoStyle.
void info_progress(void *style, const SearchReport *report);
void info_answer(void *style, const SearchReport *report, AnswerKind kind);
