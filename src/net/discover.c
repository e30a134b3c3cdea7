#include "net/discover.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "net/weights_file.h"

enum { MIN_NET_BYTES = 500000 };

typedef struct Candidate {
    char *path; // Empty until one is found.
    double modified;
} Candidate;

static void scan_folder(const char *folder, Candidate *newest) {
    DIR *directory = opendir(folder);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char path[PATH_SIZE];
        struct stat status;
        if (!path_join(path, folder, entry->d_name) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_size < MIN_NET_BYTES)
            continue;
        const double modified = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
        if ((!newest->path[0] || modified > newest->modified) && weights_file_has_magic(path)) {
            memcpy(newest->path, path, PATH_SIZE);
            newest->modified = modified;
        }
    }
    closedir(directory);
}

static bool find_in_folder(const char *folder, void *path) {
    Candidate newest = {.path = path};
    char subfolder[PATH_SIZE];
    newest.path[0] = '\0';
    scan_folder(folder, &newest);
    if (path_join(subfolder, folder, "networks"))
        scan_folder(subfolder, &newest);
    return newest.path[0] != '\0';
}

bool net_find_embedded(char path[PATH_SIZE]) {
    return path_of_executable(path) && weights_file_has_magic(path);
}

bool net_discover(char path[PATH_SIZE]) {
    static const char *const applications[] = {"leeward", "lc0", NULL};
    return net_find_embedded(path) || path_search_folders(FOLDERS_DATA, applications, find_in_folder, path);
}
