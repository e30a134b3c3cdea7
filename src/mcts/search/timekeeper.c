#include "mcts/search/timekeeper.h"

#include "backends/trivial.h"
#include "mcts/search/report_builder.h"

enum {
    LOOK_INTERVAL_MS = 20, // How often it looks whether the best move or the depth has changed.
    MAX_SILENCE_MS = 1000, // It reports this often even if neither has.
};

typedef struct LastReport {
    Move best;
    int depth, seldepth;
    double time;
} LastReport;

// Brings the timekeeper's report up to date. Returns false if the root has no evaluation yet.
static bool read_report(Search *search) {
    monitor_enter(&search->reading.monitor);
    if (search->reading.access == GRAPH_READABLE)
        report_build(search, &search->timekeeper.report);
    else if (search->reading.access == GRAPH_BUSY)
        search->timekeeper.report = search->reading.snapshot;
    search->timekeeper.report.elapsed_ms = clock_ms() - search->setup.start_time;
    const bool has_report = search->reading.access != GRAPH_NOT_READY;
    monitor_leave(&search->reading.monitor);
    return has_report;
}

static void report_news(Search *search, LastReport *last, bool even_if_none) {
    const SearchReport *report = &search->timekeeper.report;
    if (!search->setup.listener.progress || !read_report(search))
        return;
    const LastReport present = {report->moves[0].move, report->depth, report->seldepth, clock_ms()};
    if (!even_if_none && present.best == last->best && present.depth == last->depth &&
        present.seldepth == last->seldepth && present.time < last->time + MAX_SILENCE_MS)
        return;
    *last = present;
    search->setup.listener.progress(search->setup.listener.context, report);
}

// The progress's monitor must be held. It leaves it for each report, so that no batch waits for one.
static void wait_until_due(Search *search) {
    const SearchClock *clock = &search->progress.clock;
    LastReport last = {0};
    double next_look = clock_ms() + LOOK_INTERVAL_MS;
    for (;;) {
        const double deadline = search_clock_deadline(clock, search->progress.has_root);
        const double now = clock_ms();
        if (now >= deadline)
            return;
        if (now < next_look) {
            monitor_wait_until(&search->progress.monitor, fmin(deadline, next_look));
        } else {
            // Once the work is over, one last report is all that there is to say.
            const bool is_last = clock->finished;
            next_look = is_last ? CLOCK_NEVER : now + LOOK_INTERVAL_MS;
            monitor_leave(&search->progress.monitor);
            report_news(search, &last, is_last);
            monitor_enter(&search->progress.monitor);
        }
    }
}

// Puts the move to play first in the timekeeper's report.
static AnswerKind prepare_answer(Search *search, bool has_failed) {
    SearchReport *report = &search->timekeeper.report;
    const MoveList *wanted = &search->setup.limits.root_moves;
    report->position = *game_position(&search->setup.game);
    if (read_report(search)) {
        monitor_enter(&search->reading.monitor);
        report_choose_move(search, report);
        monitor_leave(&search->reading.monitor);
        return ANSWER_SEARCHED;
    }
    if (has_failed)
        return ANSWER_FAILED;
    if (!search->setup.legal_moves.count)
        return ANSWER_GAME_OVER;
    const Move guess =
        trivial_best_move(&report->position, wanted->count ? wanted : &search->setup.legal_moves);
    report->move_count = 1;
    report->moves[0] = (MoveReport){.move = guess, .pv_length = 1, .pv = {guess}};
    return ANSWER_GUESSED;
}

void timekeeper_run(void *context) {
    Search *search = context;
    monitor_enter(&search->progress.monitor);
    wait_until_due(search);
    search->signals.halted = true;
    const bool has_failed = search->progress.clock.failed;
    const bool was_stopped = search->progress.clock.stop_requested;
    search->progress.clock.answer_time = clock_ms();
    monitor_wake_all(&search->progress.monitor);
    monitor_leave(&search->progress.monitor);

    const AnswerKind kind = prepare_answer(search, has_failed);
    if (kind == ANSWER_GUESSED && !was_stopped)
        notify(search->setup.listener.notifier,
               "WARNING: time ran out before the net's first evaluation; this move is a guess");
    search->setup.listener.answer(search->setup.listener.context, &search->timekeeper.report, kind);
    search->signals.answered = true;
}
