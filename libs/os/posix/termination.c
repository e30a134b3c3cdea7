#include "os/termination.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>

#include "os/thread.h"

static const int SIGNALS[] = {SIGTERM, SIGINT, SIGHUP};

static struct {
    void (*task)(void *context);
    struct sigaction before[COUNT_OF(SIGNALS)];
    atomic_int received;
    sem_t call; // Posting to a semaphore is one of the few things that a signal handler may do.
    Thread thread;
} watch;

static void receive(int number) {
    const int interrupted_errno = errno;
    watch.received = number;
    sem_post(&watch.call);
    errno = interrupted_errno;
}

static void restore_handlers(void) {
    for (int i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], &watch.before[i], NULL);
}

static void await_call(void *context) {
    while (sem_wait(&watch.call) != 0) {
    }
    if (watch.received)
        watch.task(context);
    restore_handlers();
    if (watch.received)
        raise(watch.received);
}

bool termination_watch(void (*task)(void *context), void *context, Error *error) {
    watch.task = task;
    watch.received = 0;
    sem_init(&watch.call, 0, 0);
    for (int i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaction(SIGNALS[i], NULL, &watch.before[i]);
    if (!thread_start(&watch.thread, await_call, context, error))
        return false;
    struct sigaction action = {.sa_handler = receive, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (int i = 0; i < COUNT_OF(SIGNALS); i++)
        if (watch.before[i].sa_handler != SIG_IGN) // As under nohup.
            sigaction(SIGNALS[i], &action, NULL);
    return true;
}

void termination_unwatch(void) {
    sem_post(&watch.call);
    thread_join(&watch.thread);
}
