// What searches need and is slow to get: the backend, the tablebases and the graph. For one thread.
#pragma once

#include "engine/archive.h"
#include "mcts/search/search.h"
#include "options/settings.h"

typedef struct Job {
    BackendChoice backend;
    char tablebases[PATH_SIZE];
    int graph_megabytes;
    bool may_take_less; // That size is a ceiling, and the system may grant less.
    char graph_file[PATH_SIZE];
    SearchParams params; // What a loaded graph must have been made with.
    bool loads_graph;
    bool resumes;         // An empty graph is filled from the file, as autosave wants.
    int autosave_seconds; // Of this search. 0 is never.
    bool clears_graph, starts_game, waits_for_calibration;
    bool is_isolated; // The search must not depend on earlier ones, so it has an empty graph of its own.
    bool is_timed;    // The search is on a clock, or someone is watching it.
    Search *search;   // NULL to only get ready. The workshop takes over one of its references.
} Job;

// Start with all but the notifiers zeroed.
typedef struct Kit {
    Notifier notices, errors;
    BackendChoice attempted; // What `backend` is, or failed to become.
    Backend *backend;
    char tablebases[PATH_SIZE];
    bool is_broken;  // It has failed in a search, as when a GPU is lost.
    bool is_in_game; // The backend has searched since the game started, and must stay as it is.
    bool is_refined;
    Graph graph, isolated_graph;
    int wanted_megabytes; // What was asked for when `graph` was made.
    bool has_searched;    // In `graph`, ever.
    Archive archive;
    uint64_t tried_terms; // Those under which the file has been tried, or passed over for a search.
} Kit;

// Does all of the job but its search. `interrupt` ends work that the job could do without.
bool kit_prepare(Kit *kit, const Job *job, const atomic_bool *interrupt, Error *error);
bool kit_search(Kit *kit, const Job *job, ExclusiveTask task, Error *error);
void kit_release(Kit *kit);

// Work that makes the backend faster, for when there is nothing else to do.
bool kit_has_refining_left(const Kit *kit);
void kit_refine(Kit *kit, const atomic_bool *interrupt);
