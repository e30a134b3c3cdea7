#include "net/discover.h"

#include <string.h>
#include <sys/stat.h>

#include "net/weights_file.h"
#include "os/files.h"

enum { MIN_NET_BYTES = 500000 };

typedef struct Candidate {
    char *path; // Empty until one is found.
    double modified;
} Candidate;

static void consider(const char *path, void *context) {
    Candidate *newest = context;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < MIN_NET_BYTES)
        return;
    const double modified = (double)status.st_mtime + BY_SYSTEM(1e-9 * (double)status.st_mtim.tv_nsec, 0);
    if ((!newest->path[0] || modified > newest->modified) && weights_file_has_magic(path)) {
        snprintf(newest->path, PATH_SIZE, "%s", path);
        newest->modified = modified;
    }
}

static bool find_in_folder(const char *folder, void *path) {
    Candidate newest = {.path = path};
    char subfolder[PATH_SIZE];
    newest.path[0] = '\0';
    folder_list(folder, consider, &newest);
    if (path_join(subfolder, folder, "networks"))
        folder_list(subfolder, consider, &newest);
    return newest.path[0] != '\0';
}

bool net_find_embedded(char path[PATH_SIZE]) {
    return system_executable(path) && weights_file_has_magic(path);
}

bool net_discover(char path[PATH_SIZE]) {
    static const char *const applications[] = {"leeward", "lc0", NULL};
    return net_find_embedded(path) || path_search_folders(FOLDERS_DATA, applications, find_in_folder, path);
}

bool net_user_folder(char path[PATH_SIZE]) {
    char base[PATH_SIZE];
    char ours[PATH_SIZE];
    return path_of_user_folder(FOLDERS_DATA, base)
               ? path_join(ours, base, "leeward") && path_join(path, ours, "networks")
               : path_of_program_folder(ours) && path_join(path, ours, "networks");
}
