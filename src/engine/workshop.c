#include "engine/workshop.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "chess/tablebase.h"
#include "mcts/graph_file.h"
#include "os/clock.h"

struct Workshop {
    Notifier notices, errors;
    Thread thread;

    Monitor monitor; // Guards what follows, up to the blank line.
    Job waiting;
    bool has_waiting, is_busy, is_closing;
    char save_path[PATH_SIZE]; // Empty unless a save has been asked for, and is not done.
    _Atomic double save_time;
    atomic_bool is_called; // Something is waiting for the thread, which must stop refining.

    // The working thread's own.
    Job job;
    BackendChoice attempted; // What `backend` is, or failed to become.
    Backend *backend;
    char tablebases[PATH_SIZE];
    bool is_broken;  // It has failed in a search, as when a GPU is lost.
    bool is_in_game; // The backend has searched since the game started, and must stay as it is.
    bool is_refined;
    Graph graph;
    Error announced; // The failure that the host has been told of since the last search.
};

// A choice that has failed is tried again for each search: the download may have finished since.
static bool get_ready(Workshop *workshop, const Job *job, Error *error) {
    if (!backend_choices_are_equal(&workshop->attempted, &job->backend) || workshop->is_broken ||
        (!workshop->backend && job->search)) {
        workshop->is_broken = workshop->is_in_game = workshop->is_refined = false;
        backend_close(workshop->backend);
        graph_clear(&workshop->graph);
        workshop->attempted = job->backend;
        workshop->backend = backend_open(&job->backend, workshop->notices, error);
        if (!workshop->backend)
            return false;
    }
    if (strcmp(workshop->tablebases, job->tablebases) != 0) {
        memcpy(workshop->tablebases, job->tablebases, PATH_SIZE);
        tablebase_open(job->tablebases, workshop->notices);
        graph_clear(&workshop->graph);
    }
    return workshop->graph.megabytes == job->graph_megabytes ||
           graph_reserve(&workshop->graph, job->graph_megabytes, error);
}

// A small net is calibrated in a fraction of a second, which counts as part of loading it.
static bool refines_quickly(const Workshop *workshop) {
    return workshop->backend->multiply_adds < 3e8;
}

static bool has_refining_left(const Workshop *workshop) {
    return workshop->backend && workshop->backend->can_refine && !workshop->is_broken &&
           !(workshop->is_refined && workshop->is_in_game);
}

static void refine(Workshop *workshop, const atomic_bool *interrupt) {
    workshop->is_refined =
        workshop->is_refined || workshop->backend->ops->refine(workshop->backend, interrupt);
    if (workshop->is_refined && !workshop->is_in_game)
        backend_adopt(workshop->backend, workshop->notices);
}

// A timed search never waits for it. Another does, so that it is the same whatever came before.
static void refine_for_job(Workshop *workshop, const Job *job) {
    if (!has_refining_left(workshop) || workshop->is_in_game)
        return;
    if (workshop->is_refined || job->waits_for_calibration ||
        (refines_quickly(workshop) && job->search && !job->is_timed))
        refine(workshop, NULL);
    else if (refines_quickly(workshop) && !job->search)
        refine(workshop, &workshop->is_called);
}

// A backend without a net goes by its name.
static uint64_t evaluator_hash(const Backend *backend) {
    return !backend            ? 0
           : backend->net_hash ? backend->net_hash
                               : hash_bytes(0, backend->ops->name, strlen(backend->ops->name));
}

static void save_graph(Workshop *workshop, const char *path) {
    int64_t count = 0;
    Error error;
    if (graph_save(&workshop->graph, evaluator_hash(workshop->backend), path, &count, &error))
        notify(workshop->notices, "saved %lld positions to %s", (long long)count, path);
    else
        notify(workshop->errors, "%s", error.message);
}

static void load_graph(Workshop *workshop, const char *path) {
    int64_t count = 0;
    Error error;
    if (graph_load(&workshop->graph, evaluator_hash(workshop->backend), path, &count, &error))
        notify(workshop->notices, "loaded %lld positions from %s", (long long)count, path);
    else
        notify(workshop->errors, "%s", error.message);
}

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
    save_graph(workshop, *path ? path : workshop->job.graph_file);
    monitor_enter(&workshop->monitor);
    if (*path)
        workshop->save_path[0] = '\0';
    monitor_wake_all(&workshop->monitor);
    monitor_leave(&workshop->monitor);
    plan_autosave(workshop);
}

static void do_job(Workshop *workshop, const Job *job) {
    Error error;
    if (job->clears_graph)
        graph_clear(&workshop->graph);
    workshop->is_in_game &= !job->starts_game;
    bool ok = get_ready(workshop, job, &error);
    refine_for_job(workshop, job);
    workshop->is_in_game |= job->search != NULL;
    if (ok && job->loads_graph)
        load_graph(workshop, job->graph_file);
    plan_autosave(workshop);
    if (ok && job->search &&
        !search_run(job->search, &workshop->graph, workshop->backend,
                    (Chore){&workshop->save_time, do_save, workshop}, &error)) {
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
    while (!workshop->is_closing || workshop->save_path[0]) {
        if (workshop->save_path[0]) {
            workshop->is_called = workshop->has_waiting;
            monitor_leave(&workshop->monitor);
            do_save(workshop);
            monitor_enter(&workshop->monitor);
            continue;
        }
        if (!workshop->has_waiting && has_refining_left(workshop)) {
            monitor_leave(&workshop->monitor);
            refine(workshop, &workshop->is_called);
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
    workshop->is_called = workshop->is_closing = true;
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
