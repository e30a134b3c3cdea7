// The part of system.h that macOS does in its own way. The rest is in posix/system.c.
#include "os/system.h"

#include <fcntl.h>
#include <mach-o/dyld.h>
#include <sys/select.h>
#include <unistd.h>

#include "os/clock.h"

void system_mute_thread(void) {
}

// poll() does not support devices on macOS, and a terminal is one.
bool system_has_input(int descriptor) {
    if (descriptor >= FD_SETSIZE) // Not standard input, then, but a file.
        return true;
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(descriptor, &readable);
    return select(descriptor + 1, &readable, NULL, NULL, &(struct timeval){0}) != 0;
}

// poll() on macOS reports nothing of a descriptor that it is not asked to read or write.
bool system_await_host(void) {
    return true;
}

// The loader gives the name that the program was started by, which may be a link, as Homebrew's are.
bool system_executable(char path[PATH_SIZE]) {
    char started_as[PATH_SIZE];
    uint32_t size = sizeof started_as;
    return _NSGetExecutablePath(started_as, &size) == 0 && system_absolute_path(started_as, path);
}

// fsync() leaves the data in the drive's cache here. It is all that some network file systems offer.
bool system_sync_file(int descriptor) {
    return fcntl(descriptor, F_FULLFSYNC) != -1 || fsync(descriptor) == 0;
}

double system_modification_time(const struct stat *status) {
    return (double)status->st_mtimespec.tv_sec + 1e-9 * (double)status->st_mtimespec.tv_nsec;
}

void system_init_condition(pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

// A condition cannot be given the monotonic clock, so an absolute wait would go by the time of day.
void system_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline) {
    const double left = deadline - clock_ms();
    const double shortest_ms = 1e-3; // Even a wait that is overdue lets go of the mutex for a moment.
    const double longest_ms = 3.6e6;
    const struct timespec span = timespec_of_ms(CLAMP(left, shortest_ms, longest_ms));
    pthread_cond_timedwait_relative_np(condition, mutex, &span);
}
