#include "net/discover.h"

#include <string.h>
#include <sys/stat.h>

#include "net/load.h"
#include "net/weights_file.h"
#include "os/files.h"

enum { MIN_NET_BYTES = 500000 };

typedef struct NewestNet {
    FileKind kind; // The kind of file to look for.
    char *path;    // Empty until one is found.
    double modified;
} NewestNet;

// An ONNX model may be for anything, and only its inputs and outputs tell. Those may come last in the file,
// so it is read whole.
static bool is_net_of_kind(const char *path, FileKind kind) {
    if (weights_file_kind(path) != kind)
        return false;
    Error ignored;
    return kind == FILE_KIND_LC0 || net_check(path, &ignored);
}

static void consider(const char *path, void *context) {
    NewestNet *newest = context;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < MIN_NET_BYTES)
        return;
    const double modified = system_modification_time(&status);
    if ((!newest->path[0] || modified > newest->modified) && is_net_of_kind(path, newest->kind)) {
        snprintf(newest->path, PATH_SIZE, "%s", path);
        newest->modified = modified;
    }
}

static bool find_in_folder(const char *folder, void *context) {
    NewestNet *newest = context;
    char subfolder[PATH_SIZE];
    folder_list(folder, consider, newest);
    if (path_join(subfolder, folder, "networks"))
        folder_list(subfolder, consider, newest);
    return newest->path[0] != '\0';
}

static bool find_in_folders(FileKind kind, char path[PATH_SIZE]) {
    static const char *const applications[] = {"leeward", "lc0", NULL};
    path[0] = '\0';
    return path_search_folders(FOLDERS_DATA, applications, find_in_folder, &(NewestNet){kind, path, 0});
}

bool net_find_embedded(char path[PATH_SIZE]) {
    return path_of_program(path) && weights_file_kind(path) != FILE_KIND_OTHER;
}

bool net_discover(char path[PATH_SIZE]) {
    return net_find_embedded(path) || find_in_folders(FILE_KIND_LC0, path) ||
           find_in_folders(FILE_KIND_BARE_ONNX, path);
}

bool net_user_folder(char path[PATH_SIZE]) {
    char base[PATH_SIZE];
    char ours[PATH_SIZE];
    if (path_of_user_folder(FOLDERS_DATA, base))
        return path_join(ours, base, "leeward") && path_join(path, ours, "networks");
    return path_of_program_folder(ours) && path_join(path, ours, "networks");
}
