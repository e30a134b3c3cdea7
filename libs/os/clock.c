#include "os/clock.h"

double clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

void clock_sleep_ms(double duration) {
    const struct timespec span = timespec_of_ms(duration);
    nanosleep(&span, NULL);
}
