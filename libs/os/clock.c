#include "os/clock.h"

#include <time.h>

double clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

void clock_sleep_ms(double duration) {
    const struct timespec span = {(time_t)(duration / 1e3), (long)(fmod(duration, 1e3) * 1e6)};
    nanosleep(&span, NULL);
}
