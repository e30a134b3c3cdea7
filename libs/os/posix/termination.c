#include "os/termination.h"

#include <errno.h>
#include <signal.h>

#include "os/posix/kernel.h"
#include "os/thread.h"

static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

static struct {
    void (*task)(void *context);
    struct sigaction before[COUNT_OF(SIGNALS)];
    atomic_int received;
    Thread thread;
} watch;

// A signal handler may do very little, so it only wakes the thread that runs the task.
static void receive(int number) {
    const int interrupted_errno = errno;
    watch.received = number;
    kernel_post_semaphore();
    errno = interrupted_errno;
}

static void restore_handlers(void) {
    for (int i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], &watch.before[i], NULL);
}

static void await_call(void *context) {
    kernel_await_semaphore();
    if (watch.received)
        watch.task(context);
    restore_handlers();
    if (watch.received)
        raise(watch.received);
}

bool termination_watch(void (*task)(void *context), void *context, Error *error) {
    watch.task = task;
    watch.received = 0;
    kernel_open_semaphore();
    for (int i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], NULL, &watch.before[i]);
    if (!thread_start(&watch.thread, await_call, context, error))
        return false;
    struct sigaction action = {.sa_handler = receive, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (int i = 0; i < COUNT_OF(SIGNALS); i++)
        if (watch.before[i].sa_handler != SIG_IGN) // A signal that is ignored, as by nohup, stays so.
            sigaction(SIGNALS[i], &action, NULL);
    return true;
}

void termination_unwatch(void) {
    kernel_post_semaphore();
    thread_join(&watch.thread);
}
