// When a running search owes its answer. Times are those of clock_ms(). The caller does the locking.
#pragma once

#include <stdint.h>

#include "mcts/time/budget.h"

typedef struct SearchClock {
    TimeBudget budget;
    double due;          // The budget's target, or where the search has moved it to. It counts from `start`.
    bool is_infinite;    // `go infinite`: there is no answer before `stop`.
    bool pondering;      // The clock stands until `ponderhit`, and there is no answer before that or `stop`.
    bool stop_requested; // The host has sent `stop`.
    bool finished;       // A stopping rule has ended the work.
    bool failed;         // An error has ended the work.
    double start;        // Of the time that is charged to the game's clock: `go`, or `ponderhit`.
    double stop_time, answer_time;
    double first_result_time; // When the root's evaluation arrived. Rates are measured from here.
    // With a simulated device, the milliseconds since `start`, which only the workers move on. Else NULL.
    const _Atomic double *virtual_elapsed;
} SearchClock;

// The time by which the budget is spent: clock_ms(), unless the clock is a virtual one.
double search_clock_now(const SearchClock *clock);

void search_clock_stop(SearchClock *clock, double now);
void search_clock_ponder_hit(SearchClock *clock, double now);

// Whether the answer waits for the host, whatever the limits say.
bool search_clock_is_open_ended(const SearchClock *clock);

// When the answer is due; CLOCK_NEVER if it waits for the host. A search whose root has no evaluation yet
// could only guess its move, and so gets longer.
double search_clock_deadline(const SearchClock *clock, bool has_root_evaluation);

// Whether the answer is due by the time alone.
bool search_clock_is_overdue(const SearchClock *clock, double now);

// How many more playouts fit into the budget, at the rate of those so far. Infinite while that is unknown.
double search_clock_playouts_left(const SearchClock *clock, int64_t playouts, double now);
