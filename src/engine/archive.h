// Saving and loading the analysis, so that a save that nobody asked for never destroys any.
// Each function reports its outcome itself.
#pragma once

#include "mcts/graph/file.h"
#include "os/system.h"

// Start with all but the notifiers zeroed.
typedef struct Archive {
    Notifier notices, errors;
    uint64_t net_hash; // Of what the graph's evaluations come from.
    bool has_news;     // The graph has been searched since the last load or save.

    // The file of that load or save. It counts only while the graph `holds_file`.
    char path[PATH_SIZE];
    GraphStamp stamp;
    bool is_autosave;
    uint32_t collections; // The graph's, at that time.
} Archive;

void archive_load(Archive *archive, Graph *graph, const SearchParams *params, const char *path);

// It replaces the file, whole or not at all. A symbolic link stays, and its target is replaced.
void archive_save(Archive *archive, Graph *graph, const char *path);

// The same, but a file whose analysis the graph does not contain is first given another name. It does nothing
// if there is nothing new to save.
void archive_autosave(Archive *archive, Graph *graph, const char *path);

// Whether there is a file with anything in it.
bool archive_exists(const char *path);
