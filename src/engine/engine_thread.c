#include "engine/engine_thread.h"

#include <stdlib.h>
#include <string.h>

#include "os/clock.h"

struct EngineThread {
    Thread thread;

    Monitor monitor; // Guards what follows, up to the blank line.
    Job waiting;
    bool has_waiting, is_busy, is_closing;
    char save_path[PATH_SIZE];     // Empty unless a save has been asked for, and is not done.
    char autosave_path[PATH_SIZE]; // Empty while autosave is off.
    bool wants_autosave;           // engine_thread_autosave() has asked for a save, which is not done yet.
    _Atomic double save_time;      // When a running search is to pause for a save, by clock_ms().
    atomic_bool is_needed;         // Something is waiting for the thread, which must stop refining.

    // The working thread's own.
    Job job;
    SearchResources resources;
    // Milliseconds of search since the last autosave, so that short searches add up; and when that was last
    // counted.
    double unsaved_ms, counted_until;
    bool is_searching;
    Error announced; // The failure that the host has been told of since the last search.
};

// The monitor must be held.
static bool owes_save(const EngineThread *self) {
    return self->save_path[0] || self->wants_autosave;
}

static void count_unsaved_time(EngineThread *self) {
    const double now = clock_ms();
    if (self->is_searching && self->job.autosave_seconds)
        self->unsaved_ms += now - self->counted_until;
    self->counted_until = now;
}

static void plan_autosave(EngineThread *self) {
    const int seconds = self->job.autosave_seconds;
    const double due = seconds ? clock_ms() + 1000.0 * seconds - self->unsaved_ms : CLOCK_NEVER;
    monitor_enter(&self->monitor);
    self->save_time = owes_save(self) ? 0 : due;
    monitor_leave(&self->monitor);
}

// Does the save that the user has asked for, or else an autosave.
static void do_save(void *context) {
    EngineThread *self = context;
    SearchResources *resources = &self->resources;
    char path[PATH_SIZE];
    monitor_enter(&self->monitor);
    const bool is_asked_for = self->save_path[0];
    const bool is_awaited_autosave = !is_asked_for && self->wants_autosave;
    memcpy(path, is_asked_for ? self->save_path : self->autosave_path, PATH_SIZE);
    monitor_leave(&self->monitor);
    if (is_asked_for)
        graph_store_save(&resources->store, &resources->graph, path);
    else if (*path)
        graph_store_autosave(&resources->store, &resources->graph, path);
    resources->store.has_unsaved_work |= self->is_searching && !self->job.is_isolated;
    count_unsaved_time(self);
    if (!is_asked_for)
        self->unsaved_ms = 0;

    monitor_enter(&self->monitor);
    if (is_asked_for)
        self->save_path[0] = '\0';
    if (is_awaited_autosave)
        self->wants_autosave = false;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
    plan_autosave(self);
}

static bool do_search(EngineThread *self, const Job *job, Error *error) {
    count_unsaved_time(self);
    self->is_searching = true;
    plan_autosave(self);
    const bool ok =
        resources_search(&self->resources, job, (ExclusiveTask){&self->save_time, do_save, self}, error);
    count_unsaved_time(self);
    self->is_searching = false;
    return ok;
}

static void do_job(EngineThread *self, const Job *job) {
    Error error;
    const bool ok = resources_prepare(&self->resources, job, &self->is_needed, &error) &&
                    (!job->search || do_search(self, job, &error));
    if (!ok && strcmp(error.message, self->announced.message) != 0) {
        notify(self->resources.errors, "%s", error.message);
        self->announced = error;
    }
    if (job->task.run) {
        if (ok)
            job->task.run(&self->resources, job->task.context);
        self->announced.message[0] = '\0';
    }
    if (job->search) {
        if (!ok)
            search_fail(job->search);
        search_release(job->search);
        self->announced.message[0] = '\0';
    }
}

static void work(void *context) {
    EngineThread *self = context;
    monitor_enter(&self->monitor);
    while (!self->is_closing || owes_save(self)) {
        if (owes_save(self)) {
            self->is_needed = self->has_waiting;
            monitor_leave(&self->monitor);
            do_save(self);
            monitor_enter(&self->monitor);
            continue;
        }
        if (!self->has_waiting && resources_has_refining_left(&self->resources)) {
            monitor_leave(&self->monitor);
            resources_refine(&self->resources, &self->is_needed);
            monitor_enter(&self->monitor);
            continue;
        }
        if (!self->has_waiting) {
            monitor_wait_until(&self->monitor, CLOCK_NEVER);
            continue;
        }
        self->job = self->waiting;
        self->is_needed = self->has_waiting = false;
        self->is_busy = true;
        monitor_leave(&self->monitor);
        do_job(self, &self->job);
        monitor_enter(&self->monitor);
        self->is_busy = false;
        monitor_wake_all(&self->monitor);
    }
    monitor_leave(&self->monitor);
}

EngineThread *engine_thread_create(Notifier notices, Notifier errors, Error *error) {
    EngineThread *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(error, "out of memory");
        return NULL;
    }
    self->resources.notices = self->resources.store.notices = notices;
    self->resources.errors = self->resources.store.errors = errors;
    monitor_init(&self->monitor);
    if (thread_start(&self->thread, work, self, error))
        return self;
    engine_thread_destroy(self);
    return NULL;
}

void engine_thread_destroy(EngineThread *self) {
    monitor_enter(&self->monitor);
    self->is_needed = self->is_closing = true;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
    thread_join(&self->thread);
    if (self->has_waiting)
        search_release(self->waiting.search);
    resources_release(&self->resources);
    monitor_destroy(&self->monitor);
    free(self);
}

void engine_thread_submit(EngineThread *self, const Job *job) {
    monitor_enter(&self->monitor);
    const bool owes_clearing = self->has_waiting && self->waiting.clears_graph;
    const bool owes_new_game = self->has_waiting && self->waiting.starts_game;
    if (self->has_waiting)
        search_release(self->waiting.search);
    self->waiting = *job;
    self->waiting.clears_graph |= owes_clearing;
    self->waiting.starts_game |= owes_new_game;
    self->is_needed = self->has_waiting = true;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
}

void engine_thread_await_save(EngineThread *self) {
    monitor_enter(&self->monitor);
    while (self->save_path[0])
        monitor_wait_until(&self->monitor, CLOCK_NEVER);
    monitor_leave(&self->monitor);
}

void engine_thread_save(EngineThread *self, const char *path) {
    engine_thread_await_save(self);
    monitor_enter(&self->monitor);
    text_copy(text_of(path), self->save_path, PATH_SIZE);
    self->save_time = 0;
    self->is_needed = true;
    monitor_wake_all(&self->monitor);
    monitor_leave(&self->monitor);
}

void engine_thread_set_autosave(EngineThread *self, const char *path) {
    monitor_enter(&self->monitor);
    text_copy(text_of(path), self->autosave_path, PATH_SIZE);
    monitor_leave(&self->monitor);
}

void engine_thread_autosave(EngineThread *self) {
    monitor_enter(&self->monitor);
    if (self->autosave_path[0]) {
        self->is_needed = self->wants_autosave = true;
        self->save_time = 0;
        monitor_wake_all(&self->monitor);
    }
    while (owes_save(self))
        monitor_wait_until(&self->monitor, CLOCK_NEVER);
    monitor_leave(&self->monitor);
}

void engine_thread_await_idle(EngineThread *self) {
    monitor_enter(&self->monitor);
    while (self->has_waiting || self->is_busy)
        monitor_wait_until(&self->monitor, CLOCK_NEVER);
    monitor_leave(&self->monitor);
}
