#include "engine/archive.h"

#include <errno.h>
#include <unistd.h>

#include "os/files.h"

bool archive_exists(const char *path) {
    FILE *file = path_is_file(path) ? fopen(path, "rb") : NULL;
    if (!file)
        return path_is_file(path);
    const bool is_empty = fgetc(file) == EOF && !ferror(file);
    fclose(file);
    return !is_empty;
}

static void remember(Archive *archive, Graph *graph, const char *path, GraphStamp stamp, bool is_autosave) {
    graph->holds_file = system_absolute_path(path, archive->path);
    archive->stamp = stamp;
    archive->is_autosave = is_autosave;
    archive->collections = graph->collections;
    archive->has_news = false;
}

void archive_load(Archive *archive, Graph *graph, const SearchParams *params, const char *path) {
    GraphStamp stamp;
    Error error;
    char target[PATH_SIZE];
    if (!graph_load(graph, archive->net_hash, params, path, &stamp, &error)) {
        notify(archive->errors, "%s", error.message);
        return;
    }
    remember(archive, graph, system_follow_links(path, target) ? target : path, stamp, false);
    notify(archive->notices, "loaded %lld positions from %s", (long long)stamp.nodes, path);
}

// A full graph drops positions that the file has. Between two autosaves that is the user's choice of Hash,
// and a copy of each would fill the disk. The file that was loaded, or saved on request, is kept.
static bool contains_file(const Archive *archive, const Graph *graph, const char *path) {
    char absolute[PATH_SIZE];
    GraphStamp found;
    return graph->holds_file && (archive->is_autosave || graph->collections == archive->collections) &&
           system_absolute_path(path, absolute) && strcmp(absolute, archive->path) == 0 &&
           graph_read_stamp(path, &found) && found.nodes == archive->stamp.nodes &&
           found.checksum == archive->stamp.checksum;
}

static bool set_aside(const Archive *archive, const char *path, Error *error) {
    char kept[PATH_SIZE];
    int number = 0;
    do {
        if (snprintf(kept, sizeof kept, "%s.kept-%d", path, ++number) >= PATH_SIZE)
            return FAIL(error, "cannot keep %s under another name: it would be too long", path);
    } while (access(kept, F_OK) == 0);
    if (!system_rename(path, kept))
        return FAIL(error, "cannot keep %s as %s, so nothing is saved: %s", path, kept, strerror(errno));
    notify(archive->notices, "%s held other analysis, which is kept as %s", path, kept);
    return true;
}

// The draft is written first, so that a full disk leaves the old file under its name. Holding the draft also
// keeps other engines from the file meanwhile.
static bool write_file(Archive *archive, Graph *graph, const char *path, bool is_autosave, Error *error) {
    if (access(path, F_OK) == 0 && !path_is_file(path))
        return FAIL(error, "cannot write %s: it is not a plain file", path);
    FILE *draft = draft_open(path, error);
    if (!draft)
        return false;
    const GraphStamp stamp = graph_write(graph, archive->net_hash, draft);
    const bool is_written = fflush(draft) == 0 && !ferror(draft);
    if (is_written && is_autosave && archive_exists(path) && !contains_file(archive, graph, path) &&
        !set_aside(archive, path, error)) {
        char name[PATH_SIZE];
        path_of_draft(path, name);
        unlink(name);
        fclose(draft);
        return false;
    }
    if (!draft_publish(draft, path, error))
        return false;
    remember(archive, graph, path, stamp, is_autosave);
    return true;
}

static void save(Archive *archive, Graph *graph, const char *path, bool is_autosave) {
    char target[PATH_SIZE];
    Error error;
    if (!system_follow_links(path, target))
        notify(archive->errors, "cannot write %s: %s", path, strerror(errno));
    else if (!write_file(archive, graph, target, is_autosave, &error))
        notify(archive->errors, "%s", error.message);
    else
        notify(archive->notices, "saved %lld positions to %s", (long long)archive->stamp.nodes, path);
}

void archive_save(Archive *archive, Graph *graph, const char *path) {
    if (graph_has_evaluations(graph))
        save(archive, graph, path, false);
    else
        notify(archive->errors, "there is no analysis to save, and %s is left as it was", path);
}

void archive_autosave(Archive *archive, Graph *graph, const char *path) {
    if ((archive->has_news || !archive_exists(path)) && graph_has_evaluations(graph))
        save(archive, graph, path, true);
}
