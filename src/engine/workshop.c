#include "engine/workshop.h"

#include <stdlib.h>
#include <string.h>

#include "os/clock.h"

struct Workshop {
    Thread thread;

    Monitor monitor; // Guards what follows, up to the blank line.
    Job waiting;
    bool has_waiting, is_busy, is_closing;
    char save_path[PATH_SIZE]; // Empty unless a save has been asked for, and is not done.
    _Atomic double save_time;
    atomic_bool is_called; // Something is waiting for the thread, which must stop refining.

    // The working thread's own.
    Job job;
    Kit kit;
    Error announced; // The failure that the host has been told of since the last search.
};

static void plan_autosave(Workshop *workshop) {
    const int seconds = workshop->job.autosave_seconds;
    monitor_enter(&workshop->monitor);
    workshop->save_time = workshop->save_path[0] ? 0 : seconds ? clock_ms() + 1000.0 * seconds : CLOCK_NEVER;
    monitor_leave(&workshop->monitor);
}

// The one that was asked for, or else the autosave.
static void do_save(void *context) {
    Workshop *workshop = context;
    char path[PATH_SIZE];
    monitor_enter(&workshop->monitor);
    memcpy(path, workshop->save_path, PATH_SIZE);
    monitor_leave(&workshop->monitor);
    kit_save_graph(&workshop->kit, *path ? path : workshop->job.graph_file);
    monitor_enter(&workshop->monitor);
    if (*path)
        workshop->save_path[0] = '\0';
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
    plan_autosave(workshop);
}

static void do_job(Workshop *workshop, const Job *job) {
    Error error;
    bool ok = kit_prepare(&workshop->kit, job, &workshop->is_called, &error);
    plan_autosave(workshop);
    if (ok && job->search)
        ok =
            kit_search(&workshop->kit, job->search, (Chore){&workshop->save_time, do_save, workshop}, &error);
    if (!ok && strcmp(error.message, workshop->announced.message) != 0) {
        notify(workshop->kit.errors, "%s", error.message);
        workshop->announced = error;
    }
    if (job->search) {
        if (!ok)
            search_fail(job->search);
        search_release(job->search);
        workshop->announced.message[0] = '\0';
    }
}

static void work(void *context) {
    Workshop *workshop = context;
    monitor_enter(&workshop->monitor);
    while (!workshop->is_closing || workshop->save_path[0]) {
        if (workshop->save_path[0]) {
            workshop->is_called = workshop->has_waiting;
            monitor_leave(&workshop->monitor);
            do_save(workshop);
            monitor_enter(&workshop->monitor);
            continue;
        }
        if (!workshop->has_waiting && kit_has_refining_left(&workshop->kit)) {
            monitor_leave(&workshop->monitor);
            kit_refine(&workshop->kit, &workshop->is_called);
            monitor_enter(&workshop->monitor);
            continue;
        }
        if (!workshop->has_waiting) {
            monitor_wait_until(&workshop->monitor, CLOCK_NEVER);
            continue;
        }
        workshop->job = workshop->waiting;
        workshop->is_called = workshop->has_waiting = false;
        workshop->is_busy = true;
        monitor_leave(&workshop->monitor);
        do_job(workshop, &workshop->job);
        monitor_enter(&workshop->monitor);
        workshop->is_busy = false;
        monitor_wake_all(&workshop->monitor);
    }
    monitor_leave(&workshop->monitor);
}

Workshop *workshop_create(Notifier notices, Notifier errors, Error *error) {
    Workshop *workshop = calloc(1, sizeof *workshop);
    if (!workshop) {
        error_set(error, "out of memory");
        return NULL;
    }
    workshop->kit.notices = notices;
    workshop->kit.errors = errors;
    monitor_init(&workshop->monitor);
    if (thread_start(&workshop->thread, work, workshop, error))
        return workshop;
    workshop_destroy(workshop);
    return NULL;
}

void workshop_destroy(Workshop *workshop) {
    monitor_enter(&workshop->monitor);
    workshop->is_called = workshop->is_closing = true;
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
    thread_join(&workshop->thread);
    if (workshop->has_waiting)
        search_release(workshop->waiting.search);
    kit_release(&workshop->kit);
    monitor_destroy(&workshop->monitor);
    free(workshop);
}

void workshop_submit(Workshop *workshop, const Job *job) {
    monitor_enter(&workshop->monitor);
    const bool owes_clearing = workshop->has_waiting && workshop->waiting.clears_graph;
    const bool owes_new_game = workshop->has_waiting && workshop->waiting.starts_game;
    if (workshop->has_waiting)
        search_release(workshop->waiting.search);
    workshop->waiting = *job;
    workshop->waiting.clears_graph |= owes_clearing;
    workshop->waiting.starts_game |= owes_new_game;
    workshop->is_called = workshop->has_waiting = true;
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
}

void workshop_await_save(Workshop *workshop) {
    monitor_enter(&workshop->monitor);
    while (workshop->save_path[0])
        monitor_wait_until(&workshop->monitor, CLOCK_NEVER);
    monitor_leave(&workshop->monitor);
}

void workshop_save(Workshop *workshop, const char *path) {
    workshop_await_save(workshop);
    monitor_enter(&workshop->monitor);
    text_copy(text_of(path), workshop->save_path, PATH_SIZE);
    workshop->save_time = 0;
    workshop->is_called = true;
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
}

void workshop_await_idle(Workshop *workshop) {
    monitor_enter(&workshop->monitor);
    while (workshop->has_waiting || workshop->is_busy)
        monitor_wait_until(&workshop->monitor, CLOCK_NEVER);
    monitor_leave(&workshop->monitor);
}
