#include "engine/workshop.h"

#include <stdlib.h>
#include <string.h>

#include "os/clock.h"

struct Workshop {
    Thread thread;

    Monitor monitor; // Guards what follows, up to the blank line.
    Job waiting;
    bool has_waiting, is_busy, is_closing;
    char save_path[PATH_SIZE];     // Empty unless a save has been asked for, and is not done.
    char autosave_path[PATH_SIZE]; // Empty while autosave is off.
    bool wants_autosave;           // One has been asked for out of turn, and is not done.
    _Atomic double save_time;      // When a running search is to make way for a save.
    atomic_bool is_called;         // Something is waiting for the thread, which must stop refining.

    // The working thread's own.
    Job job;
    Kit kit;
    // Autosave's clock runs during the searches that it applies to, so that short ones add up.
    double unsaved_ms, counted_until;
    bool is_searching;
    Error announced; // The failure that the host has been told of since the last search.
};

// The monitor must be held.
static bool owes_save(const Workshop *workshop) {
    return workshop->save_path[0] || workshop->wants_autosave;
}

static void count_unsaved_time(Workshop *workshop) {
    const double now = clock_ms();
    if (workshop->is_searching && workshop->job.autosave_seconds)
        workshop->unsaved_ms += now - workshop->counted_until;
    workshop->counted_until = now;
}

static void plan_autosave(Workshop *workshop) {
    const int seconds = workshop->job.autosave_seconds;
    const double due = seconds ? clock_ms() + 1000.0 * seconds - workshop->unsaved_ms : CLOCK_NEVER;
    monitor_enter(&workshop->monitor);
    workshop->save_time = owes_save(workshop) ? 0 : due;
    monitor_leave(&workshop->monitor);
}

// The one that was asked for, or else the autosave.
static void do_save(void *context) {
    Workshop *workshop = context;
    Kit *kit = &workshop->kit;
    char path[PATH_SIZE];
    monitor_enter(&workshop->monitor);
    const bool is_asked_for = workshop->save_path[0];
    const bool is_awaited_autosave = !is_asked_for && workshop->wants_autosave;
    memcpy(path, is_asked_for ? workshop->save_path : workshop->autosave_path, PATH_SIZE);
    monitor_leave(&workshop->monitor);
    if (is_asked_for)
        archive_save(&kit->archive, &kit->graph, path);
    else if (*path)
        archive_autosave(&kit->archive, &kit->graph, path);
    kit->archive.has_news |= workshop->is_searching && !workshop->job.is_isolated;
    count_unsaved_time(workshop);
    if (!is_asked_for)
        workshop->unsaved_ms = 0;

    monitor_enter(&workshop->monitor);
    if (is_asked_for)
        workshop->save_path[0] = '\0';
    if (is_awaited_autosave)
        workshop->wants_autosave = false;
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
    plan_autosave(workshop);
}

static bool do_search(Workshop *workshop, const Job *job, Error *error) {
    count_unsaved_time(workshop);
    workshop->is_searching = true;
    plan_autosave(workshop);
    const bool ok =
        kit_search(&workshop->kit, job, (ExclusiveTask){&workshop->save_time, do_save, workshop}, error);
    count_unsaved_time(workshop);
    workshop->is_searching = false;
    return ok;
}

static void do_job(Workshop *workshop, const Job *job) {
    Error error;
    const bool ok = kit_prepare(&workshop->kit, job, &workshop->is_called, &error) &&
                    (!job->search || do_search(workshop, job, &error));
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
    while (!workshop->is_closing || owes_save(workshop)) {
        if (owes_save(workshop)) {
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
    workshop->kit.notices = workshop->kit.archive.notices = notices;
    workshop->kit.errors = workshop->kit.archive.errors = errors;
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

void workshop_set_autosave(Workshop *workshop, const char *path) {
    monitor_enter(&workshop->monitor);
    text_copy(text_of(path), workshop->autosave_path, PATH_SIZE);
    monitor_leave(&workshop->monitor);
}

void workshop_autosave(Workshop *workshop) {
    monitor_enter(&workshop->monitor);
    if (workshop->autosave_path[0]) {
        workshop->is_called = workshop->wants_autosave = true;
        workshop->save_time = 0;
        monitor_wake_all(&workshop->monitor);
    }
    while (owes_save(workshop))
        monitor_wait_until(&workshop->monitor, CLOCK_NEVER);
    monitor_leave(&workshop->monitor);
}

void workshop_await_idle(Workshop *workshop) {
    monitor_enter(&workshop->monitor);
    while (workshop->has_waiting || workshop->is_busy)
        monitor_wait_until(&workshop->monitor, CLOCK_NEVER);
    monitor_leave(&workshop->monitor);
}
