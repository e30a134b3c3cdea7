#pragma once

#include <math.h>

// A deadline that never comes.
#define CLOCK_NEVER ((double)INFINITY)

// Milliseconds on a clock that never steps back, from an arbitrary start.
double clock_ms(void);

void clock_sleep_ms(double duration);
