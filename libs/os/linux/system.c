// The part of system.h that Linux does in its own way. The rest is in posix/system.c.
#include "os/system.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "os/clock.h"

void system_mute_thread(void) {
#ifdef CLOSE_RANGE_UNSHARE
    close_range(STDERR_FILENO, ~0U, CLOSE_RANGE_UNSHARE);
#endif
}

bool system_has_input(int descriptor) {
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, 0) != 0;
}

bool system_await_host(void) {
    struct pollfd ends[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = STDOUT_FILENO}};
    while (poll(ends, COUNT_OF(ends), -1) < 0 && errno == EINTR) {
    }
    return ends[0].revents || !ends[1].revents;
}

bool system_executable(char path[PATH_SIZE]) {
    const ssize_t length = readlink("/proc/self/exe", path, PATH_SIZE - 1);
    path[MAX(length, 0)] = '\0';
    return length > 0;
}

bool system_sync_file(int descriptor) {
    return fsync(descriptor) == 0;
}

double system_modification_time(const struct stat *status) {
    return (double)status->st_mtim.tv_sec + 1e-9 * (double)status->st_mtim.tv_nsec;
}

void system_init_condition(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void system_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline) {
    const struct timespec at = timespec_of_ms(deadline);
    pthread_cond_timedwait(condition, mutex, &at);
}
