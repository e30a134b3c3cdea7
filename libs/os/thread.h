// Threads and the two kinds of lock that the engine uses.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "os/log.h"

enum { MAX_THREADS = 128 };

// A Thread must stay at its address until it is joined.
typedef struct Thread {
    pthread_t handle;
    void (*run)(void *context);
    void *context;
    Log *log;
    bool started;
} Thread;

// The thread has the "C" locale, and the log of the thread that starts it.
bool thread_start(Thread *thread, void (*run)(void *context), void *context, Error *error);

// Does nothing for a thread that was never started or is already joined.
void thread_join(Thread *thread);

// Calls `run` on each of `count` items at once, the first on the calling thread, and waits for all.
// An item that the system refuses a thread for runs on the calling thread afterwards.
void thread_run_each(void (*run)(void *item), void *items, size_t item_size, int count);

// A mutex with a condition.
typedef struct Monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} Monitor;

void monitor_init(Monitor *monitor);
void monitor_destroy(Monitor *monitor);
void monitor_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);
void monitor_wake_all(Monitor *monitor);

// Returns on a wake, at `deadline` (by clock_ms), or for no reason: call it in a loop.
void monitor_wait_until(Monitor *monitor, double deadline);

// A one-byte lock for sections of well under a microsecond. Zero is unlocked.
typedef atomic_bool SpinLock;

void spin_lock_contended(SpinLock *lock);

static inline void spin_lock(SpinLock *lock) {
    if (atomic_exchange_explicit(lock, true, memory_order_acquire))
        spin_lock_contended(lock);
}

static inline void spin_unlock(SpinLock *lock) {
    atomic_store_explicit(lock, false, memory_order_release);
}
