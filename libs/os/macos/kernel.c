#include "os/posix/kernel.h"

#include <crt_externs.h>
#include <fcntl.h>
#include <mach/mach.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/thread.h"

// The default limit on macOS is 256.
void kernel_allow_open_files(void) {
    const rlim_t wanted = 1024;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted)
        return;
    limit.rlim_cur = MIN(wanted, limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
}

// macOS takes no hints about the size of pages.
void kernel_prefer_huge_pages(void *start, size_t size) {
    (void)start, (void)size;
}

// MADV_DONTNEED would keep the contents here, and write them to swap when memory is short.
void kernel_discard_pages(void *start, size_t size) {
    madvise(start, size, MADV_FREE);
}

// A child that another thread starts between these calls inherits the ends. That does no harm, since
// child.c does not take a pipe's closing as a sign of anything.
bool kernel_open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

char **kernel_environment(void) {
    return *_NSGetEnviron();
}

// Process 1, which is launchd, adopts every orphan.
static void kill_when_orphaned(void *context) {
    (void)context;
    while (getppid() != 1)
        clock_sleep_ms(100);
    kill(getpid(), SIGKILL);
}

void kernel_die_with_parent(void) {
    static Thread watcher;
    thread_start(&watcher, kill_when_orphaned, NULL, &(Error){0});
}

// sem_init() always fails on macOS. Signalling a Mach semaphore is one system call, which a handler may make.
static semaphore_t semaphore;

void kernel_open_semaphore(void) {
    if (semaphore != SEMAPHORE_NULL)
        semaphore_destroy(mach_task_self(), semaphore);
    semaphore_create(mach_task_self(), &semaphore, SYNC_POLICY_FIFO, 0);
}

void kernel_post_semaphore(void) {
    semaphore_signal(semaphore);
}

void kernel_await_semaphore(void) {
    while (semaphore_wait(semaphore) == KERN_ABORTED) { // A signal has interrupted it.
    }
}
