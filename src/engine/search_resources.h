// What searches need and is slow to set up: the backend, the tablebases and the graph. Only the engine's
// thread uses them.
#pragma once

#include "engine/graph_store.h"
#include "mcts/search/search.h"
#include "options/settings.h"

typedef struct SearchResources SearchResources;

// Work of a caller's own on the resources, such as evaluating positions.
typedef struct EngineTask {
    void (*run)(SearchResources *resources, void *context);
    void *context;
} EngineTask;

// A request to the engine's thread: to set the resources up as the settings say, and then perhaps to search.
typedef struct Job {
    BackendChoice backend;
    char tablebases[PATH_SIZE];
    int graph_megabytes;
    bool may_take_less; // `graph_megabytes` is only a ceiling, and the system may grant less.
    char graph_file[PATH_SIZE];
    SearchParams params; // What a loaded graph must have been made with.
    bool loads_graph;
    bool resumes;         // Autosave is on, so an empty graph is filled from `graph_file`.
    int autosave_seconds; // The time between saves during this search. 0 is never.
    bool clears_graph, starts_game, is_benchmark;
    bool is_isolated; // The search must not depend on earlier ones, so it has an empty graph of its own.
    bool is_timed;    // The search is on a clock, or someone is watching it.
    Search *search;   // NULL to only set up. The engine's thread takes over one reference to it.
    EngineTask task;  // In place of a search. It runs only if the resources could be set up.
} Job;

// Start with all but the notifiers zeroed.
struct SearchResources {
    Notifier notices, errors;
    BackendChoice attempted; // What `backend` is, or failed to become.
    Backend *backend;
    char tablebases[PATH_SIZE];
    Tablebase *tables;
    bool is_broken;  // The backend has failed in a search, as when a GPU is lost.
    bool is_in_game; // The backend has searched since the game started, and must stay as it is.
    bool is_refined;
    int borrowers; // How many streams a task has lent the backend to. It is not refined or reopened
                   // meanwhile.
    Graph graph, isolated_graph;
    int wanted_megabytes; // What was asked for when `graph` was made.
    bool has_searched;    // There has been a search in `graph` since the program started.
    GraphStore store;
    // The load_terms() under which autosave's file was last tried, or passed over for a search.
    uint64_t tried_terms;
};

// Does all of the job but its search. `interrupt` cuts short the refining that the job can do without.
bool resources_prepare(SearchResources *resources, const Job *job, const atomic_bool *interrupt,
                       Error *error);
bool resources_search(SearchResources *resources, const Job *job, ExclusiveTask task, Error *error);
void resources_release(SearchResources *resources);

// Refining is work that makes the backend faster, such as calibration or a GPU's race. The engine's thread
// does it when it has nothing else to do.
bool resources_has_refining_left(const SearchResources *resources);
void resources_refine(SearchResources *resources, const atomic_bool *interrupt);
