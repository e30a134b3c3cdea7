// Saves the graph to GraphFile and loads it from there, in such a way that an autosave never destroys
// analysis. Each function reports its outcome itself.
#pragma once

#include "mcts/graph/file.h"
#include "os/system.h"

// Start with all but the notifiers zeroed.
typedef struct GraphStore {
    Notifier notices, errors;
    uint64_t net_hash;     // Of the net that the graph's evaluations come from.
    bool has_unsaved_work; // The graph has been searched since the last load or save.

    // The file that was last loaded or saved. These count only while the graph's `holds_file` is set.
    char path[PATH_SIZE];
    GraphStamp stamp;
    bool is_autosave;
    uint32_t collections; // How often the graph had collected its garbage by then.
} GraphStore;

void graph_store_load(GraphStore *store, Graph *graph, const SearchParams *params, const char *path);

// Replaces the file, whole or not at all. A symbolic link stays, and its target is replaced.
void graph_store_save(GraphStore *store, Graph *graph, const char *path);

// Saves the graph if it has anything new. If the file holds analysis that the graph does not contain, it is
// first renamed to PATH.kept-N.
void graph_store_autosave(GraphStore *store, Graph *graph, const char *path);

// Whether there is a file with anything in it.
bool graph_store_has_file(const char *path);
