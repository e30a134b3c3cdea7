#include "mcts/search/report.h"

void report_promote(SearchReport *report, int index) {
    const MoveReport chosen = report->moves[index];
    memmove(report->moves + 1, report->moves, (size_t)index * sizeof chosen);
    report->moves[0] = chosen;
}
