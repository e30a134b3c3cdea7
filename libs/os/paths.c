#include "os/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static const struct {
    const char *user_variable, *user_default, *system_variable, *system_default;
} XDG[] = {
    [FOLDERS_CONFIG] = {"XDG_CONFIG_HOME", ".config", "XDG_CONFIG_DIRS", "/etc/xdg"},
    [FOLDERS_DATA] = {"XDG_DATA_HOME", ".local/share", "XDG_DATA_DIRS", "/usr/local/share:/usr/share"},
    [FOLDERS_CACHE] = {"XDG_CACHE_HOME", ".cache", "", ""},
};

bool path_of_executable(char path[PATH_SIZE]) {
    const ssize_t length = readlink("/proc/self/exe", path, PATH_SIZE - 1);
    path[MAX(length, 0)] = '\0';
    return length > 0;
}

bool path_join(char path[PATH_SIZE], const char *folder, const char *name) {
    return snprintf(path, PATH_SIZE, "%s/%s", folder, name) < PATH_SIZE;
}

bool path_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// The XDG specification treats an empty variable as unset.
static const char *variable_or(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

bool path_of_user_folder(FolderKind kind, char path[PATH_SIZE]) {
    const char *named = variable_or(XDG[kind].user_variable, NULL);
    const char *home = variable_or("HOME", NULL);
    return named ? text_copy(text_of(named), path, PATH_SIZE)
                 : home && path_join(path, home, XDG[kind].user_default);
}

static bool search_base(Text base, const char *const *applications,
                        bool (*visit)(const char *folder, void *context), void *context) {
    char parent[PATH_SIZE];
    char folder[PATH_SIZE];
    if (!base.length || !text_copy(base, parent, sizeof parent))
        return false;
    for (; *applications; applications++)
        if (path_join(folder, parent, *applications) && visit(folder, context))
            return true;
    return false;
}

bool path_search_folders(FolderKind kind, const char *const *applications,
                         bool (*visit)(const char *folder, void *context), void *context) {
    char path[PATH_SIZE];
    char *last_slash = path_of_executable(path) ? strrchr(path, '/') : NULL;
    if (last_slash) {
        *last_slash = '\0';
        if (visit(path, context))
            return true;
    }
    if (path_of_user_folder(kind, path) && search_base(text_of(path), applications, visit, context))
        return true;
    for (Text rest = text_of(variable_or(XDG[kind].system_variable, XDG[kind].system_default)); rest.length;)
        if (search_base(text_next_part(&rest, ':'), applications, visit, context))
            return true;
    return false;
}
