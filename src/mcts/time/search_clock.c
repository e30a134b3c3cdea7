#include "mcts/time/search_clock.h"

#include <math.h>

#include "os/clock.h"

enum {
    STOP_GRACE_MS = 5,   // How long `stop` waits for the root's first evaluation.
    LEAST_RATE_MS = 200, // A shorter stretch of work says too little of the rate.
    // These are added to the playouts so far, so that a slow start does not end the search.
    OPTIMISTIC_PLAYOUTS = 300,
};

double search_clock_now(const SearchClock *clock) {
    return clock->virtual_elapsed ? clock->start + *clock->virtual_elapsed : clock_ms();
}

void search_clock_stop(SearchClock *clock, double now) {
    if (!clock->stop_requested)
        clock->stop_time = now;
    clock->stop_requested = true;
}

void search_clock_ponder_hit(SearchClock *clock, double now) {
    if (clock->pondering && !clock->stop_requested) {
        clock->pondering = false;
        clock->start = now;
    }
}

bool search_clock_is_open_ended(const SearchClock *clock) {
    return (clock->is_infinite || clock->pondering) && !clock->stop_requested && !clock->failed;
}

double search_clock_deadline(const SearchClock *clock, bool has_root_evaluation) {
    const double at_once = 0;
    if (search_clock_is_open_ended(clock))
        return CLOCK_NEVER;
    if (clock->failed || clock->finished)
        return at_once;
    if (clock->stop_requested)
        return has_root_evaluation ? at_once : clock->stop_time + STOP_GRACE_MS;
    if (clock->virtual_elapsed) // The workers will say when it is over.
        return CLOCK_NEVER;
    return clock->start + (has_root_evaluation ? clock->due : clock->budget.latest);
}

bool search_clock_is_overdue(const SearchClock *clock, double now) {
    return !clock->is_infinite && !clock->pondering && now >= clock->start + clock->due;
}

double search_clock_playouts_left(const SearchClock *clock, int64_t playouts, double now) {
    const double working_ms = now - clock->first_result_time;
    const double ms_left = clock->start + clock->due - now;
    if (clock->pondering || working_ms < LEAST_RATE_MS)
        return (double)INFINITY;
    return fmax(0, (double)(playouts + OPTIMISTIC_PLAYOUTS) / working_ms * ms_left);
}
