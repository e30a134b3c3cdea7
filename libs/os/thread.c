#include "os/thread.h"

#include <assert.h>
#include <sched.h>
#include <string.h>

#include "os/c_locale.h"
#include "os/system.h"

// A thread on macOS gets only 512 KB unless it asks, and one on Windows what the executable says, which in
// the library is not ours. 0 leaves the default, which is 8 MB on Linux.
enum { STACK_SIZE = BY_PLATFORM(0, 8 << 20, 8 << 20) };

static void *enter_thread(void *argument) {
    const Thread *thread = argument;
    SavedLocale locale;
    system_start_thread();
    c_locale_enter(&locale);
    log_use(thread->log);
    thread->run(thread->context);
    c_locale_leave(&locale);
    return NULL;
}

bool thread_start(Thread *thread, void (*run)(void *context), void *context, Error *error) {
    *thread = (Thread){.run = run, .context = context, .log = log_in_use()};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (STACK_SIZE)
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
    const int code = pthread_create(&thread->handle, &attributes, enter_thread, thread);
    pthread_attr_destroy(&attributes);
    thread->started = code == 0;
    return thread->started || FAIL(error, "cannot start a thread: %s", strerror(code));
}

void thread_join(Thread *thread) {
    if (thread->started)
        pthread_join(thread->handle, NULL);
    thread->started = false;
}

void thread_run_each(void (*run)(void *item), void *items, size_t item_size, int count) {
    assert(count >= 1 && count <= MAX_THREADS);
    Thread threads[MAX_THREADS];
    Error refusal;
    for (int i = 1; i < count; i++)
        thread_start(&threads[i], run, (char *)items + i * item_size, &refusal);
    run(items);
    for (int i = 1; i < count; i++) {
        if (!threads[i].started)
            run(threads[i].context);
        thread_join(&threads[i]);
    }
}

void monitor_init(Monitor *monitor) {
    system_init_condition(&monitor->changed);
    pthread_mutex_init(&monitor->mutex, NULL);
}

void monitor_destroy(Monitor *monitor) {
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

void monitor_enter(Monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

void monitor_leave(Monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_wake_all(Monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}

void monitor_wait_until(Monitor *monitor, double deadline) {
    const double centuries_ms = 1e13; // Later deadlines could overflow a timespec.
    if (deadline > centuries_ms)
        pthread_cond_wait(&monitor->changed, &monitor->mutex);
    else
        system_wait_until(&monitor->changed, &monitor->mutex, deadline);
}

void spin_lock_contended(SpinLock *lock) {
    do {
        // The holder may have lost its core, so do not spin for long.
        for (int spins = 0; atomic_load_explicit(lock, memory_order_relaxed); spins++)
            if (spins > 1000)
                sched_yield();
    } while (atomic_exchange_explicit(lock, true, memory_order_acquire));
}
