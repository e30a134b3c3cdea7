#include "engine/workshop.h"

#include <stdlib.h>
#include <string.h>

#include "os/clock.h"

struct Workshop {
    Notifier notices, errors;
    Thread thread;

    Monitor monitor; // Guards the next four.
    Job waiting;
    bool has_waiting, is_busy, is_closing;

    // The working thread's own.
    Job job;
    BackendChoice attempted; // What `backend` is, or failed to become.
    Backend *backend;
    bool is_broken; // It has failed in a search, as when a GPU is lost.
    Graph graph;
    Error announced; // The failure that the host has been told of since the last search.
};

static bool same_choice(const BackendChoice *a, const BackendChoice *b) {
    return strcmp(a->name, b->name) == 0 && strcmp(a->options, b->options) == 0 &&
           strcmp(a->weights, b->weights) == 0;
}

// A choice that has failed is tried again for each search: the download may have finished since.
static bool get_ready(Workshop *workshop, const Job *job, Error *error) {
    if (!same_choice(&workshop->attempted, &job->backend) || workshop->is_broken ||
        (!workshop->backend && job->search)) {
        workshop->is_broken = false;
        backend_close(workshop->backend);
        graph_clear(&workshop->graph);
        workshop->attempted = job->backend;
        workshop->backend = backend_open(&job->backend, workshop->notices, error);
        if (!workshop->backend)
            return false;
    }
    return workshop->graph.megabytes == job->graph_megabytes ||
           graph_reserve(&workshop->graph, job->graph_megabytes, error);
}

static void do_job(Workshop *workshop, const Job *job) {
    Error error;
    if (job->clears_graph)
        graph_clear(&workshop->graph);
    bool ok = get_ready(workshop, job, &error);
    if (ok && job->search && !search_run(job->search, &workshop->graph, workshop->backend, &error)) {
        ok = false;
        workshop->is_broken = true;
    }
    if (!ok && strcmp(error.message, workshop->announced.message) != 0) {
        notify(workshop->errors, "%s", error.message);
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
    while (!workshop->is_closing) {
        if (!workshop->has_waiting) {
            monitor_wait_until(&workshop->monitor, CLOCK_NEVER);
            continue;
        }
        workshop->job = workshop->waiting;
        workshop->has_waiting = false;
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
    workshop->notices = notices;
    workshop->errors = errors;
    monitor_init(&workshop->monitor);
    if (thread_start(&workshop->thread, work, workshop, error))
        return workshop;
    workshop_destroy(workshop);
    return NULL;
}

void workshop_destroy(Workshop *workshop) {
    monitor_enter(&workshop->monitor);
    workshop->is_closing = true;
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
    thread_join(&workshop->thread);
    if (workshop->has_waiting)
        search_release(workshop->waiting.search);
    backend_close(workshop->backend);
    graph_release(&workshop->graph);
    monitor_destroy(&workshop->monitor);
    free(workshop);
}

void workshop_submit(Workshop *workshop, const Job *job) {
    monitor_enter(&workshop->monitor);
    const bool owes_clearing = workshop->has_waiting && workshop->waiting.clears_graph;
    if (workshop->has_waiting)
        search_release(workshop->waiting.search);
    workshop->waiting = *job;
    workshop->waiting.clears_graph |= owes_clearing;
    workshop->has_waiting = true;
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
}

void workshop_await_idle(Workshop *workshop) {
    monitor_enter(&workshop->monitor);
    while (workshop->has_waiting || workshop->is_busy)
        monitor_wait_until(&workshop->monitor, CLOCK_NEVER);
    monitor_leave(&workshop->monitor);
}
