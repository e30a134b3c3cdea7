// A thread that stays between its tasks, so that a task costs a wake and not a start.
#pragma once

#include "os/thread.h"

// A zeroed one is ready, and gets its thread with its first task. It must stay at its address until it is
// dismissed. One thread at a time may command it.
typedef struct Helper {
    Thread thread;
    Monitor monitor;         // Guards the rest. It exists while the thread does.
    void (*run)(void *item); // NULL while it is idle.
    void *item;
    bool must_end;
} Helper;

// Each call must be followed by helper_wait(). If the system refuses a thread, the task runs in that call.
void helper_begin(Helper *helper, void (*run)(void *item), void *item);
void helper_wait(Helper *helper);

// Ends its thread. It must be idle.
void helper_dismiss(Helper *helper);

// As thread_run_each(), on the calling thread and `count` - 1 helpers.
void helpers_run_each(Helper *helpers, void (*run)(void *item), void *items, size_t item_size, int count);
