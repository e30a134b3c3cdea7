#include "os/helper.h"

#include "os/clock.h"

static void serve(void *context) {
    Helper *helper = context;
    monitor_enter(&helper->monitor);
    while (!helper->must_end) {
        if (!helper->run) {
            monitor_wait_until(&helper->monitor, CLOCK_NEVER);
            continue;
        }
        monitor_leave(&helper->monitor);
        helper->run(helper->item);
        monitor_enter(&helper->monitor);
        helper->run = NULL;
        monitor_wake_all(&helper->monitor);
    }
    monitor_leave(&helper->monitor);
}

void helper_begin(Helper *helper, void (*run)(void *item), void *item) {
    if (helper->thread.started) {
        monitor_enter(&helper->monitor);
        helper->run = run;
        helper->item = item;
        monitor_wake_all(&helper->monitor);
        monitor_leave(&helper->monitor);
        return;
    }
    *helper = (Helper){.run = run, .item = item};
    monitor_init(&helper->monitor);
    if (!thread_start(&helper->thread, serve, helper, &(Error){0}))
        monitor_destroy(&helper->monitor);
}

void helper_wait(Helper *helper) {
    if (!helper->thread.started) {
        helper->run(helper->item);
        return;
    }
    monitor_enter(&helper->monitor);
    while (helper->run)
        monitor_wait_until(&helper->monitor, CLOCK_NEVER);
    monitor_leave(&helper->monitor);
}

void helper_dismiss(Helper *helper) {
    if (!helper->thread.started)
        return;
    monitor_enter(&helper->monitor);
    helper->must_end = true;
    monitor_wake_all(&helper->monitor);
    monitor_leave(&helper->monitor);
    thread_join(&helper->thread);
    monitor_destroy(&helper->monitor);
}

void helpers_run_each(Helper *helpers, void (*run)(void *item), void *items, size_t item_size, int count) {
    for (int i = 1; i < count; i++)
        helper_begin(&helpers[i - 1], run, (char *)items + i * item_size);
    run(items);
    for (int i = 1; i < count; i++)
        helper_wait(&helpers[i - 1]);
}
