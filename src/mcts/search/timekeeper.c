// The thread that watches a search: it reports progress, and answers on time whatever the workers are doing.
#include "backends/trivial.h"
#include "mcts/search/state.h"
#include "os/clock.h"

enum {
    LOOK_INTERVAL_MS = 20, // Between looks for news.
    MAX_SILENCE_MS = 1000,
    STOP_GRACE_MS = 5, // How long `stop` waits for the root's first evaluation.
};

typedef struct LastReport {
    Move best;
    int depth, seldepth;
    double time;
} LastReport;

// Whether there was anything to read.
static bool read_report(Search *search) {
    if (search->access == GRAPH_READABLE)
        report_build(search, &search->report);
    else if (search->access == GRAPH_BUSY)
        search->report = search->snapshot;
    search->report.elapsed_ms = clock_ms() - search->start_time;
    return search->access != GRAPH_NOT_READY;
}

// Leaves the monitor while it speaks, since the host may be slow to read.
static void report_news(Search *search, LastReport *last, bool even_if_none) {
    const SearchReport *report = &search->report;
    if (!search->listener.progress || !read_report(search))
        return;
    const LastReport present = {report->moves[0].move, report->depth, report->seldepth, clock_ms()};
    if (!even_if_none && present.best == last->best && present.depth == last->depth &&
        present.seldepth == last->seldepth && present.time < last->time + MAX_SILENCE_MS)
        return;
    *last = present;
    monitor_leave(&search->monitor);
    search->listener.progress(search->listener.context, report);
    monitor_enter(&search->monitor);
}

// When the answer is due; and when it is due even without an evaluation of the root.
static TimeBudget deadlines(const Search *search) {
    const bool waits = search->limits.infinite || search->pondering;
    if (search->failed)
        return (TimeBudget){.target = 0, .latest = 0};
    if (search->stop_requested)
        return (TimeBudget){.target = 0, .latest = search->finished ? 0 : search->stop_time + STOP_GRACE_MS};
    if (waits)
        return (TimeBudget){.target = CLOCK_NEVER, .latest = CLOCK_NEVER};
    if (search->finished)
        return (TimeBudget){.target = 0, .latest = 0};
    const TimeBudget *time = &search->limits.time;
    return (TimeBudget){.target = search->clock_start + time->target,
                        .latest = search->clock_start + time->latest};
}

static void wait_until_due(Search *search) {
    LastReport last = {0};
    double next_look = clock_ms() + LOOK_INTERVAL_MS;
    for (;;) {
        const TimeBudget due = deadlines(search);
        const double deadline = search->access == GRAPH_NOT_READY ? due.latest : due.target;
        const double now = clock_ms();
        if (now >= deadline)
            return;
        if (now < next_look) {
            monitor_wait_until(&search->monitor, fmin(deadline, next_look));
        } else {
            next_look = search->finished ? CLOCK_NEVER : now + LOOK_INTERVAL_MS;
            report_news(search, &last, search->finished);
        }
    }
}

static AnswerKind prepare_answer(Search *search) {
    SearchReport *report = &search->report;
    const MoveList *wanted = &search->limits.root_moves;
    report->position = *game_position(&search->game);
    if (read_report(search)) {
        if (!search->mate.length)
            report_promote(report, sample_move(report, &search->params.temperature, &search->random));
        return ANSWER_SEARCHED;
    }
    if (search->failed)
        return ANSWER_FAILED;
    if (!search->legal_moves.count)
        return ANSWER_GAME_OVER;
    const Move guess = trivial_best_move(&report->position, wanted->count ? wanted : &search->legal_moves);
    report->move_count = 1;
    report->moves[0] = (MoveReport){.move = guess, .pv_length = 1, .pv = {guess}};
    return ANSWER_GUESSED;
}

void keep_time(void *context) {
    Search *search = context;
    monitor_enter(&search->monitor);
    wait_until_due(search);
    search->halted = true;
    const AnswerKind kind = prepare_answer(search);
    const bool was_stopped = search->stop_requested;
    search->answer_time = clock_ms();
    monitor_wake_all(&search->monitor);
    monitor_leave(&search->monitor);

    if (kind == ANSWER_GUESSED && !was_stopped)
        notify(search->listener.notifier,
               "WARNING: time ran out before the net's first evaluation; this move is a guess");
    search->listener.answer(search->listener.context, &search->report, kind);
    search->answered = true;
}
