#include "engine/search_resources.h"

#include <string.h>

#include "base/random.h"
#include "chess/tablebase.h"

// Enough for the few hundred nodes of the highest UCI_Elo.
enum { ISOLATED_MEGABYTES = 2 };

// Tells apart the sources of evaluations: by the net's hash, or by the backend's name if it has no net.
static uint64_t evaluator_hash(const Backend *backend) {
    if (backend->net_hash)
        return backend->net_hash;
    return hash_bytes(0, backend->ops->name, strlen(backend->ops->name));
}

// Opens the job's backend, unless that is open already. One that has failed to open is tried again for each
// search, since its net may have finished downloading. The graph is kept unless the net has changed.
static bool open_backend(SearchResources *resources, const Job *job, Error *error) {
    if (resources->borrowers)
        return true;
    if (backend_choices_are_equal(&resources->attempted, &job->backend) && !resources->is_broken &&
        (resources->backend || !(job->search || job->loads_graph || job->task.run)))
        return true;
    resources->is_broken = resources->is_in_game = resources->is_refined = false;
    backend_close(resources->backend);
    resources->attempted = job->backend;
    resources->backend = backend_open(&job->backend, resources->notices, error);
    if (!resources->backend)
        return false;
    if (resources->store.net_hash != evaluator_hash(resources->backend))
        graph_discard(&resources->graph, resources->notices, "the net has changed");
    resources->store.net_hash = evaluator_hash(resources->backend);
    return true;
}

static bool size_graph(SearchResources *resources, const Job *job, Error *error) {
    if (resources->graph.megabytes && resources->wanted_megabytes == job->graph_megabytes)
        return true;
    graph_discard(&resources->graph, resources->notices, "Hash or RamLimitMb has changed");
    resources->wanted_megabytes = job->graph_megabytes;
    for (int megabytes = job->graph_megabytes; !graph_reserve(&resources->graph, megabytes, error);
         megabytes /= 2)
        if (!job->may_take_less || megabytes == 1)
            return false;
    return true;
}

static bool open_parts(SearchResources *resources, const Job *job, Error *error) {
    if (!open_backend(resources, job, error))
        return false;
    if (strcmp(resources->tablebases, job->tablebases) != 0) {
        memcpy(resources->tablebases, job->tablebases, PATH_SIZE);
        tablebase_close(resources->tables);
        resources->tables = tablebase_open(job->tablebases, resources->notices);
        graph_discard(&resources->graph, resources->notices, "SyzygyPath has changed");
    }
    return size_graph(resources, job, error) &&
           (!job->is_isolated || resources->isolated_graph.megabytes ||
            graph_reserve(&resources->isolated_graph, ISOLATED_MEGABYTES, error));
}

// A small net is calibrated in a fraction of a second, which counts as part of loading it.
static bool refines_quickly(const SearchResources *resources) {
    return resources->backend->multiply_adds < 3e8 && !resources->backend->refines_slowly;
}

bool resources_has_refining_left(const SearchResources *resources) {
    return resources->backend && resources->backend->can_refine && !resources->is_broken &&
           !resources->borrowers && !(resources->is_refined && resources->is_in_game);
}

void resources_refine(SearchResources *resources, const atomic_bool *interrupt) {
    resources->is_refined =
        resources->is_refined || resources->backend->ops->refine(resources->backend, interrupt);
    if (resources->is_refined && !resources->is_in_game) {
        backend_adopt(resources->backend, resources->notices);
        resources->is_refined = false; // What it has adopted may have refining of its own.
    }
}

// Refines the backend before a job, where that is wanted. A search on a clock never waits for calibration.
// Any other search waits for a quick one, so that its result does not depend on how long the engine was idle
// before.
static void refine_for_job(SearchResources *resources, const Job *job, const atomic_bool *interrupt) {
    if (!resources_has_refining_left(resources) || resources->is_in_game || job->task.run)
        return;
    if (resources->is_refined || job->is_benchmark ||
        (refines_quickly(resources) && job->search && !job->is_timed))
        resources_refine(resources, NULL);
    else if (refines_quickly(resources) && !job->search)
        resources_refine(resources, interrupt);
}

// A hash of everything that decides whether the job's graph file can be loaded, and whether the loaded graph
// would be kept.
static uint64_t load_terms(const SearchResources *resources, const Job *job) {
    const GraphSettings settings = graph_settings_for(&job->params, WHITE, true);
    uint64_t hash =
        hash_bytes(resources->store.net_hash + (uint64_t)job->graph_megabytes, &settings, sizeof settings);
    hash = hash_bytes(hash, job->graph_file, strlen(job->graph_file));
    return hash_bytes(hash, job->tablebases, strlen(job->tablebases));
}

// Loads the graph file on request, or for autosave. Hosts set their options in any order, so autosave's file
// is tried again whenever the graph is empty and load_terms() has changed. `ucinewgame` or ClearTree alone
// does not bring it back.
static void prepare_graph(SearchResources *resources, const Job *job) {
    if (job->search && !job->is_isolated)
        search_fit_graph(job->search, &resources->graph);
    if (!resources->backend || !(job->loads_graph || job->resumes))
        return;
    const uint64_t terms = load_terms(resources, job);
    const bool is_empty = graph_is_empty(&resources->graph);
    if (job->loads_graph ||
        (is_empty && terms != resources->tried_terms && graph_store_has_file(job->graph_file)))
        graph_store_load(&resources->store, &resources->graph, &job->params, job->graph_file);
    if (job->loads_graph || job->search || is_empty)
        resources->tried_terms = terms;
}

bool resources_prepare(SearchResources *resources, const Job *job, const atomic_bool *interrupt,
                       Error *error) {
    if (job->clears_graph)
        graph_discard(&resources->graph, resources->notices, "ClearTree was pressed");
    // Hosts send `ucinewgame` as they start, some more than once. That must not drop what autosave has just
    // loaded.
    if (job->starts_game && job->is_benchmark)
        graph_clear(&resources->graph);
    else if (job->starts_game && (resources->has_searched || !job->resumes))
        graph_discard(&resources->graph, resources->notices, "ucinewgame starts a new game");
    resources->is_in_game &= !job->starts_game;
    const bool ok = open_parts(resources, job, error);
    refine_for_job(resources, job, interrupt);
    resources->is_in_game |= job->search != NULL;
    if (ok)
        prepare_graph(resources, job);
    return ok;
}

bool resources_search(SearchResources *resources, const Job *job, ExclusiveTask task, Error *error) {
    graph_clear(&resources->isolated_graph);
    resources->has_searched |= !job->is_isolated;
    resources->store.has_unsaved_work |= !job->is_isolated;
    Graph *graph = job->is_isolated ? &resources->isolated_graph : &resources->graph;
    graph->tables = resources->tables;
    resources->is_broken = !search_run(job->search, graph, resources->backend, task, error);
    return !resources->is_broken;
}

void resources_release(SearchResources *resources) {
    backend_close(resources->backend);
    tablebase_close(resources->tables);
    graph_release(&resources->graph);
    graph_release(&resources->isolated_graph);
}
