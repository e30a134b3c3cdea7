#include "engine/kit.h"

#include <string.h>

#include "base/random.h"
#include "chess/tablebase.h"
#include "mcts/graph_file.h"

// A choice that has failed is tried again for each search: the download may have finished since.
static bool open_parts(Kit *kit, const Job *job, Error *error) {
    if (!backend_choices_are_equal(&kit->attempted, &job->backend) || kit->is_broken ||
        (!kit->backend && job->search)) {
        kit->is_broken = kit->is_in_game = kit->is_refined = false;
        backend_close(kit->backend);
        graph_clear(&kit->graph);
        kit->attempted = job->backend;
        kit->backend = backend_open(&job->backend, kit->notices, error);
        if (!kit->backend)
            return false;
    }
    if (strcmp(kit->tablebases, job->tablebases) != 0) {
        memcpy(kit->tablebases, job->tablebases, PATH_SIZE);
        tablebase_open(job->tablebases, kit->notices);
        graph_clear(&kit->graph);
    }
    return kit->graph.megabytes == job->graph_megabytes ||
           graph_reserve(&kit->graph, job->graph_megabytes, error);
}

// A small net is calibrated in a fraction of a second, which counts as part of loading it.
static bool refines_quickly(const Kit *kit) {
    return kit->backend->multiply_adds < 3e8 && !kit->backend->refines_slowly;
}

bool kit_has_refining_left(const Kit *kit) {
    return kit->backend && kit->backend->can_refine && !kit->is_broken &&
           !(kit->is_refined && kit->is_in_game);
}

void kit_refine(Kit *kit, const atomic_bool *interrupt) {
    kit->is_refined = kit->is_refined || kit->backend->ops->refine(kit->backend, interrupt);
    if (kit->is_refined && !kit->is_in_game)
        backend_adopt(kit->backend, kit->notices);
}

// A timed search never waits for it. Another does, so that it is the same whatever came before.
static void refine_for_job(Kit *kit, const Job *job, const atomic_bool *interrupt) {
    if (!kit_has_refining_left(kit) || kit->is_in_game)
        return;
    if (kit->is_refined || job->waits_for_calibration ||
        (refines_quickly(kit) && job->search && !job->is_timed))
        kit_refine(kit, NULL);
    else if (refines_quickly(kit) && !job->search)
        kit_refine(kit, interrupt);
}

// A backend without a net goes by its name.
static uint64_t evaluator_hash(const Backend *backend) {
    return !backend            ? 0
           : backend->net_hash ? backend->net_hash
                               : hash_bytes(0, backend->ops->name, strlen(backend->ops->name));
}

void kit_save_graph(Kit *kit, const char *path) {
    int64_t count = 0;
    Error error;
    if (graph_save(&kit->graph, evaluator_hash(kit->backend), path, &count, &error))
        notify(kit->notices, "saved %lld positions to %s", (long long)count, path);
    else
        notify(kit->errors, "%s", error.message);
}

static void load_graph(Kit *kit, const char *path) {
    int64_t count = 0;
    Error error;
    if (graph_load(&kit->graph, evaluator_hash(kit->backend), path, &count, &error))
        notify(kit->notices, "loaded %lld positions from %s", (long long)count, path);
    else
        notify(kit->errors, "%s", error.message);
}

bool kit_prepare(Kit *kit, const Job *job, const atomic_bool *interrupt, Error *error) {
    if (job->clears_graph)
        graph_clear(&kit->graph);
    kit->is_in_game &= !job->starts_game;
    const bool ok = open_parts(kit, job, error);
    refine_for_job(kit, job, interrupt);
    kit->is_in_game |= job->search != NULL;
    if (ok && job->loads_graph)
        load_graph(kit, job->graph_file);
    return ok;
}

bool kit_search(Kit *kit, Search *search, Chore chore, Error *error) {
    kit->is_broken = !search_run(search, &kit->graph, kit->backend, chore, error);
    return !kit->is_broken;
}

void kit_release(Kit *kit) {
    backend_close(kit->backend);
    graph_release(&kit->graph);
}
