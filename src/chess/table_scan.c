#include "chess/table_scan.h"

#include <string.h>

#include "base/text.h"
#include "os/files.h"

enum { MAX_SUBFOLDER_DEPTH = 3, MOST_DAMAGED_NAMED = 100 };

typedef struct Folder {
    TableScan *scan;
    Notifier notifier;
    int depth;
    size_t wdl_count, dtz_count;
} Folder;

static void look_in(const char *path, Folder folder);

static void look_at(const char *path, void *context) {
    Folder *folder = context;
    const char *ending = strrchr(path, '.');
    if (ending && strcmp(ending, ".rtbw") == 0)
        folder->wdl_count++;
    else if (ending && strcmp(ending, ".rtbz") == 0)
        folder->dtz_count++;
    else if (folder->depth < MAX_SUBFOLDER_DEPTH)
        look_in(path,
                (Folder){.scan = folder->scan, .notifier = folder->notifier, .depth = folder->depth + 1});
}

// Of the files with one name, Fathom opens that of the first folder.
static bool is_in_earlier_folder(const char *path, const TableScan *scan) {
    for (Text rest = text_of(scan->folders); rest.length;) {
        char folder[PATH_SIZE];
        char twin[PATH_SIZE];
        if (text_copy(text_next_part(&rest, PATH_LIST_SEPARATOR), folder, sizeof folder) &&
            path_join(twin, folder, path_name(path)) && path_is_file(twin))
            return true;
    }
    return false;
}

static void check_table(const char *path, void *context) {
    Folder *folder = context;
    TableScan *scan = folder->scan;
    TableName name;
    Error error;
    if (!table_name_read(path, &name))
        return;
    if (table_file_check(path, name, &error)) {
        table_set_add(&scan->whole, name);
        scan->most_men = MAX(scan->most_men, name.is_dtz ? 0 : name.men);
        return;
    }
    folder->dtz_count -= name.is_dtz;
    folder->wdl_count -= !name.is_dtz;
    if (!scan->damaged_count)
        error_set(&scan->first_damage, "cannot use the table %s: %s", path, error.message);
    if (scan->damaged_count++ < MOST_DAMAGED_NAMED)
        notify(folder->notifier, "WARNING: playing without the table %s: %s", path, error.message);
    if (!is_in_earlier_folder(path, scan))
        table_set_add(&scan->damaged, name);
}

static void look_in(const char *path, Folder folder) {
    TableScan *scan = folder.scan;
    folder_list(path, look_at, &folder);
    if (folder.wdl_count + folder.dtz_count == 0 || strchr(path, PATH_LIST_SEPARATOR))
        return;
    folder_list(path, check_table, &folder);
    char absolute[PATH_SIZE];
    const bool is_usable = system_absolute_path(path, absolute) && !strchr(absolute, PATH_LIST_SEPARATOR);
    text_append(scan->folders, sizeof scan->folders, "%.*s%s", scan->folders[0] != 0,
                (char[]){PATH_LIST_SEPARATOR}, is_usable ? absolute : path);
    scan->wdl_count += folder.wdl_count;
    scan->dtz_count += folder.dtz_count;
}

void table_scan(TableScan *scan, const char *folders, Notifier notifier) {
    for (Text rest = text_of(folders); rest.length;) {
        char folder[PATH_SIZE];
        if (text_copy(text_unquote(text_trim(text_next_part(&rest, PATH_LIST_SEPARATOR))), folder,
                      sizeof folder) &&
            *folder)
            look_in(folder, (Folder){.scan = scan, .notifier = notifier});
    }
    if (scan->damaged_count > MOST_DAMAGED_NAMED)
        notify(notifier, "WARNING: playing without %zu more damaged tables",
               scan->damaged_count - MOST_DAMAGED_NAMED);
}
