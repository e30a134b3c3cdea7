#include "engine/graph_store.h"

#include <errno.h>
#include <unistd.h>

#include "os/files.h"

bool graph_store_has_file(const char *path) {
    FILE *file = path_is_file(path) ? fopen(path, "rb") : NULL;
    if (!file)
        return path_is_file(path);
    const bool is_empty = fgetc(file) == EOF && !ferror(file);
    fclose(file);
    return !is_empty;
}

static void remember(GraphStore *store, Graph *graph, const char *path, GraphStamp stamp, bool is_autosave) {
    graph->holds_file = system_absolute_path(path, store->path);
    store->stamp = stamp;
    store->is_autosave = is_autosave;
    store->collections = graph->collections;
    store->has_unsaved_work = false;
}

void graph_store_load(GraphStore *store, Graph *graph, const SearchParams *params, const char *path) {
    GraphStamp stamp;
    Error error;
    char target[PATH_SIZE];
    if (!graph_load(graph, store->net_hash, params, path, &stamp, &error)) {
        notify(store->errors, "%s", error.message);
        return;
    }
    remember(store, graph, system_follow_links(path, target) ? target : path, stamp, false);
    notify(store->notices, "loaded %lld positions from %s", (long long)stamp.nodes, path);
}

// Whether the graph has all of the file's analysis, so that an autosave may overwrite it. Once a full graph
// has dropped positions, it no longer has. That is ignored if the file is itself an autosave: the loss
// follows from the user's choice of Hash, and keeping each one would fill the disk.
static bool contains_file(const GraphStore *store, const Graph *graph, const char *path) {
    char absolute[PATH_SIZE];
    GraphStamp found;
    return graph->holds_file && (store->is_autosave || graph->collections == store->collections) &&
           system_absolute_path(path, absolute) && strcmp(absolute, store->path) == 0 &&
           graph_read_stamp(path, &found) && found.nodes == store->stamp.nodes &&
           found.checksum == store->stamp.checksum;
}

static bool set_aside(const GraphStore *store, const char *path, Error *error) {
    char kept[PATH_SIZE];
    int number = 0;
    do {
        if (snprintf(kept, sizeof kept, "%s.kept-%d", path, ++number) >= PATH_SIZE)
            return FAIL(error, "cannot keep %s under another name: it would be too long", path);
    } while (access(kept, F_OK) == 0);
    if (!system_rename(path, kept))
        return FAIL(error, "cannot keep %s as %s, so nothing is saved: %s", path, kept, strerror(errno));
    notify(store->notices, "%s held other analysis, which is kept as %s", path, kept);
    return true;
}

// The graph goes to a temporary file, the draft, before the old file is touched, so that a full disk leaves
// that under its name. The draft is locked, which also keeps other engines from the file meanwhile.
static bool write_file(GraphStore *store, Graph *graph, const char *path, bool is_autosave, Error *error) {
    if (access(path, F_OK) == 0 && !path_is_file(path))
        return FAIL(error, "cannot write %s: it is not a plain file", path);
    FILE *draft = draft_open(path, error);
    if (!draft)
        return false;
    const GraphStamp stamp = graph_write(graph, store->net_hash, draft);
    const bool is_written = fflush(draft) == 0 && !ferror(draft);
    if (is_written && is_autosave && graph_store_has_file(path) && !contains_file(store, graph, path) &&
        !set_aside(store, path, error)) {
        char name[PATH_SIZE];
        path_of_draft(path, name);
        unlink(name);
        fclose(draft);
        return false;
    }
    if (!draft_publish(draft, path, error))
        return false;
    remember(store, graph, path, stamp, is_autosave);
    return true;
}

static void save(GraphStore *store, Graph *graph, const char *path, bool is_autosave) {
    char target[PATH_SIZE];
    Error error;
    if (!system_follow_links(path, target))
        notify(store->errors, "cannot write %s: %s", path, strerror(errno));
    else if (!write_file(store, graph, target, is_autosave, &error))
        notify(store->errors, "%s", error.message);
    else
        notify(store->notices, "saved %lld positions to %s", (long long)store->stamp.nodes, path);
}

void graph_store_save(GraphStore *store, Graph *graph, const char *path) {
    if (graph_has_evaluations(graph))
        save(store, graph, path, false);
    else
        notify(store->errors, "there is no analysis to save, and %s is left as it was", path);
}

void graph_store_autosave(GraphStore *store, Graph *graph, const char *path) {
    if ((store->has_unsaved_work || !graph_store_has_file(path)) && graph_has_evaluations(graph))
        save(store, graph, path, true);
}
