#include "engine/kit.h"

#include <string.h>

#include "base/random.h"
#include "chess/tablebase.h"

// Enough for the few hundred nodes of the highest UCI_Elo.
enum { ISOLATED_MEGABYTES = 2 };

// A backend without a net goes by its name.
static uint64_t evaluator_hash(const Backend *backend) {
    return backend->net_hash ? backend->net_hash
                             : hash_bytes(0, backend->ops->name, strlen(backend->ops->name));
}

// A choice that has failed is tried again for each search: the download may have finished since. The graph
// outlasts the backend, and goes only for another net.
static bool open_backend(Kit *kit, const Job *job, Error *error) {
    if (backend_choices_are_equal(&kit->attempted, &job->backend) && !kit->is_broken &&
        (kit->backend || !(job->search || job->loads_graph)))
        return true;
    kit->is_broken = kit->is_in_game = kit->is_refined = false;
    backend_close(kit->backend);
    kit->attempted = job->backend;
    kit->backend = backend_open(&job->backend, kit->notices, error);
    if (!kit->backend)
        return false;
    if (kit->archive.net_hash != evaluator_hash(kit->backend))
        graph_discard(&kit->graph, kit->notices, "the net has changed");
    kit->archive.net_hash = evaluator_hash(kit->backend);
    return true;
}

static bool size_graph(Kit *kit, const Job *job, Error *error) {
    if (kit->graph.megabytes && kit->wanted_megabytes == job->graph_megabytes)
        return true;
    graph_discard(&kit->graph, kit->notices, "Hash or RamLimitMb has changed");
    kit->wanted_megabytes = job->graph_megabytes;
    for (int megabytes = job->graph_megabytes; !graph_reserve(&kit->graph, megabytes, error); megabytes /= 2)
        if (!job->may_take_less || megabytes == 1)
            return false;
    return true;
}

static bool open_parts(Kit *kit, const Job *job, Error *error) {
    if (!open_backend(kit, job, error))
        return false;
    if (strcmp(kit->tablebases, job->tablebases) != 0) {
        memcpy(kit->tablebases, job->tablebases, PATH_SIZE);
        tablebase_open(job->tablebases, kit->notices);
        graph_discard(&kit->graph, kit->notices, "SyzygyPath has changed");
    }
    return size_graph(kit, job, error) && (!job->is_isolated || kit->isolated_graph.megabytes ||
                                           graph_reserve(&kit->isolated_graph, ISOLATED_MEGABYTES, error));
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
    if (kit->is_refined && !kit->is_in_game) {
        backend_adopt(kit->backend, kit->notices);
        kit->is_refined = false; // What it has adopted may have refining of its own.
    }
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

// A hash of all that decides whether the job's file can be loaded, and of what would empty it again.
static uint64_t load_terms(const Kit *kit, const Job *job) {
    const GraphSettings settings = graph_settings_for(&job->params, WHITE, true);
    uint64_t hash =
        hash_bytes(kit->archive.net_hash + (uint64_t)job->graph_megabytes, &settings, sizeof settings);
    hash = hash_bytes(hash, job->graph_file, strlen(job->graph_file));
    return hash_bytes(hash, job->tablebases, strlen(job->tablebases));
}

// Hosts set their options in any order, so autosave's file is tried again whenever the graph is empty and the
// terms have changed. It does not come back after `ucinewgame` or ClearTree alone.
static void prepare_graph(Kit *kit, const Job *job) {
    if (job->search && !job->is_isolated)
        search_fit_graph(job->search, &kit->graph);
    if (!kit->backend || !(job->loads_graph || job->resumes))
        return;
    const uint64_t terms = load_terms(kit, job);
    const bool is_empty = graph_is_empty(&kit->graph);
    if (job->loads_graph || (is_empty && terms != kit->tried_terms && archive_exists(job->graph_file)))
        archive_load(&kit->archive, &kit->graph, &job->params, job->graph_file);
    if (job->loads_graph || job->search || is_empty)
        kit->tried_terms = terms;
}

bool kit_prepare(Kit *kit, const Job *job, const atomic_bool *interrupt, Error *error) {
    if (job->clears_graph)
        graph_discard(&kit->graph, kit->notices, "ClearTree was pressed");
    // Hosts send `ucinewgame` as they start, some of them more than once.
    if (job->starts_game && (kit->has_searched || !job->resumes))
        graph_discard(&kit->graph, kit->notices, "ucinewgame starts a new game");
    kit->is_in_game &= !job->starts_game;
    const bool ok = open_parts(kit, job, error);
    refine_for_job(kit, job, interrupt);
    kit->is_in_game |= job->search != NULL;
    if (ok)
        prepare_graph(kit, job);
    return ok;
}

bool kit_search(Kit *kit, const Job *job, ExclusiveTask task, Error *error) {
    graph_clear(&kit->isolated_graph);
    kit->has_searched |= !job->is_isolated;
    kit->archive.has_news |= !job->is_isolated;
    Graph *graph = job->is_isolated ? &kit->isolated_graph : &kit->graph;
    kit->is_broken = !search_run(job->search, graph, kit->backend, task, error);
    return !kit->is_broken;
}

void kit_release(Kit *kit) {
    backend_close(kit->backend);
    graph_release(&kit->graph);
    graph_release(&kit->isolated_graph);
}
