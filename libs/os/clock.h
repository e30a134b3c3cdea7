#pragma once

#include <math.h>
#include <time.h>

// A deadline that never comes.
#define CLOCK_NEVER ((double)INFINITY)

// Milliseconds on a clock that never steps back, from an arbitrary start.
double clock_ms(void);

void clock_sleep_ms(double duration);

static inline struct timespec timespec_of_ms(double ms) {
    return (struct timespec){(time_t)(ms / 1e3), (long)(fmod(ms, 1e3) * 1e6)};
}
