#include "library/search.h"

#include <stdlib.h>

#include "chess/movegen.h"
#include "chess/notation.h"
#include "library/result.h"
#include "os/clock.h"

// A callback that is slow misses the reports between, and does not hold the search up.
static void post_progress(void *context, const SearchReport *report) {
    Inbox *inbox = &((leeward_engine *)context)->inbox;
    monitor_enter(&inbox->monitor);
    if (inbox->wants_progress) {
        free(inbox->progress);
        inbox->progress = analysis_of_report(report);
        monitor_wake_all(&inbox->monitor);
    }
    monitor_leave(&inbox->monitor);
}

static Analysis *analysis_of_guess(const SearchReport *report) {
    Analysis *analysis = malloc(sizeof *analysis);
    if (analysis)
        *analysis = (Analysis){.position = report->position,
                               .best = report->moves[0].move,
                               .score = {NAN, NAN, NAN},
                               .elapsed_ms = report->elapsed_ms};
    return analysis;
}

static void post_answer(void *context, const SearchReport *report, AnswerKind kind) {
    Inbox *inbox = &((leeward_engine *)context)->inbox;
    Analysis *answer = NULL;
    if (kind == ANSWER_SEARCHED)
        answer = analysis_of_report(report);
    else if (kind == ANSWER_GUESSED)
        answer = analysis_of_guess(report);
    monitor_enter(&inbox->monitor);
    inbox->answer = answer;
    inbox->has_answer = true;
    monitor_wake_all(&inbox->monitor);
    monitor_leave(&inbox->monitor);
}

SearchListener search_listener(leeward_engine *self) {
    return (SearchListener){post_progress, post_answer, notices_notifier(&self->notices), self};
}

static bool read_root_moves(Call *call, const char *text, const Position *position, MoveList *moves) {
    for (Text word; (word = text_next_word(&text)).length;) {
        const Move move = move_from_uci(position, word);
        if (move == NO_MOVE)
            return REFUSE(call, LEEWARD_BAD_ARGUMENT, "cannot search %.*s: it is not a legal move",
                          TEXT_ARGS(word));
        if (move_list_find(moves, move) < 0)
            moves->moves[moves->count++] = move;
    }
    return true;
}

static bool is_time(double ms) {
    return ms >= 0 && ms <= 1e15;
}

static bool read_limits(Call *call, const leeward_limits *limits, const Position *position,
                        GoRequest *request) {
    if (limits->nodes < 0 || limits->depth < 0 || limits->mate < 0 || limits->moves_to_go < 0 ||
        !is_time(limits->movetime_ms) || !is_time(limits->clock_ms) || !is_time(limits->increment_ms))
        return REFUSE(call, LEEWARD_BAD_ARGUMENT, "a search's limits must be finite, and not negative");
    const int most = 1000000000; // As in UCI, so that sums with them cannot overflow.
    *request = (GoRequest){.has_movetime = limits->movetime_ms > 0,
                           .movetime = limits->movetime_ms,
                           .limits = {.nodes = limits->nodes,
                                      .depth = MIN(limits->depth, most),
                                      .mate = MIN(limits->mate, most)}};
    request->has_clock[position->side] = limits->clock_ms > 0;
    request->clocks[position->side] =
        (GameClock){limits->clock_ms, limits->increment_ms, MIN(limits->moves_to_go, most)};
    request->limits.infinite = !limits->nodes && !limits->depth && !limits->mate && !request->has_movetime &&
                               !request->has_clock[position->side];
    return !limits->moves || read_root_moves(call, limits->moves, position, &request->limits.root_moves);
}

typedef struct Listener {
    leeward_progress *progress;
    void *context;
} Listener;

// The user's code runs in the user's locale. Returns whether it wants the search to end.
static bool call_back(Call *call, Listener listener, Analysis *analysis) {
    leeward_result *result = result_take(analysis, call->self->settings.display.chess960, &call->error);
    c_locale_leave(&call->locale);
    const bool has_enough = result && listener.progress(listener.context, result);
    c_locale_enter(&call->locale);
    free(result);
    return has_enough;
}

static void wait_until_answered_or_stopped(Call *call, Listener listener) {
    Inbox *inbox = &call->self->inbox;
    bool has_enough = false;
    monitor_enter(&inbox->monitor);
    while (!inbox->has_answer && !call->self->must_stop && !has_enough) {
        Analysis *progress = inbox->progress;
        inbox->progress = NULL;
        if (progress && listener.progress) {
            monitor_leave(&inbox->monitor);
            has_enough = call_back(call, listener, progress);
            monitor_enter(&inbox->monitor);
        } else {
            monitor_wait_until(&inbox->monitor, CLOCK_NEVER);
        }
    }
    monitor_leave(&inbox->monitor);
}

// No timekeeper runs before engine_go() or after engine_stop(), so the search's part of the inbox is ours
// then.
static Analysis *run_search(Call *call, const GoRequest *request, Listener listener) {
    leeward_engine *self = call->self;
    Inbox *inbox = &self->inbox;
    inbox->has_answer = false;
    inbox->wants_progress = listener.progress != NULL;
    engine_go(self->engine, request);
    wait_until_answered_or_stopped(call, listener);
    engine_stop(self->engine);
    Analysis *answer = inbox->answer;
    free(inbox->progress);
    inbox->progress = inbox->answer = NULL;
    return answer;
}

static bool search(Call *call, const char *text, const leeward_limits *limits, Listener listener,
                   leeward_result **result) {
    leeward_engine *self = call->self;
    if (!text || !limits || !result)
        return REFUSE(call, LEEWARD_BAD_ARGUMENT,
                      "the position, the limits or the place for the result is NULL");
    *result = NULL;
    if (!engine_set_position(self->engine, position_proper(text), &call->error)) {
        call->kind = LEEWARD_BAD_POSITION;
        error_prefix(&call->error, "bad position");
        return false;
    }
    const Position *position = engine_position(self->engine);
    GoRequest request;
    if (!read_limits(call, limits, position, &request))
        return false;
    Analysis *answer =
        has_legal_move(position) ? run_search(call, &request, listener) : analysis_of_ended_game(position);
    if (!call_has_held(call)) {
        free(answer);
        return false;
    }
    *result = result_take(answer, self->settings.display.chess960, &call->error);
    return *result != NULL;
}

leeward_status leeward_search(leeward_engine *engine, const char *position, const leeward_limits *limits,
                              leeward_progress *progress, void *context, leeward_result **result,
                              leeward_error *error) {
    Call call;
    const bool ok = call_begin(&call, engine, NULL) &&
                    search(&call, position, limits, (Listener){progress, context}, result);
    return call_end(&call, ok, error);
}
