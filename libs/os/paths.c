#include "os/paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

static const struct {
    const char *user_variable, *user_default, *advice, *system_variable, *system_default;
} FOLDERS[] = {
#ifdef _WIN32
    [FOLDERS_CONFIG] = {"APPDATA", NULL, "APPDATA", "", ""},
    [FOLDERS_DATA] = {"LOCALAPPDATA", NULL, "LOCALAPPDATA", "", ""},
    [FOLDERS_CACHE] = {"LOCALAPPDATA", NULL, "LOCALAPPDATA", "", ""},
#else
    [FOLDERS_CONFIG] = {"XDG_CONFIG_HOME", ".config", "HOME or XDG_CONFIG_HOME", "XDG_CONFIG_DIRS",
                        "/etc/xdg"},
    [FOLDERS_DATA] = {"XDG_DATA_HOME", ".local/share", "HOME or XDG_DATA_HOME", "XDG_DATA_DIRS",
                      "/usr/local/share:/usr/share"},
    [FOLDERS_CACHE] = {"XDG_CACHE_HOME", ".cache", "HOME or XDG_CACHE_HOME", "", ""},
#endif
};

const char *path_name(const char *path) {
    for (const char *separator; (separator = strpbrk(path, PATH_SEPARATORS));)
        path = separator + 1;
    return path;
}

bool path_of_program_folder(char path[PATH_SIZE]) {
    const ptrdiff_t length = system_executable(path) ? path_name(path) - path : 0;
    path[MAX(length - 1, 0)] = '\0';
    return length > 0;
}

bool path_append_random(char path[PATH_SIZE]) {
    uint8_t bytes[6];
    errno = ENAMETOOLONG;
    if (strlen(path) + sizeof bytes >= PATH_SIZE || !system_random(bytes, sizeof bytes))
        return false;
    for (int i = 0; i < COUNT_OF(bytes); i++)
        text_append(path, PATH_SIZE, "%c", "abcdefghijklmnopqrstuvwxyz0123456789"[bytes[i] % 36]);
    return true;
}

bool path_join(char path[PATH_SIZE], const char *folder, const char *name) {
    return snprintf(path, PATH_SIZE, "%s%s%s", folder, BY_SYSTEM("/", "\\"), name) < PATH_SIZE;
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
    const char *named = variable_or(FOLDERS[kind].user_variable, NULL);
    const char *home = variable_or("HOME", NULL);
    return named ? text_copy(text_of(named), path, PATH_SIZE)
                 : home && FOLDERS[kind].user_default && path_join(path, home, FOLDERS[kind].user_default);
}

const char *path_user_variables(FolderKind kind) {
    return FOLDERS[kind].advice;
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
    if (path_of_program_folder(path) && visit(path, context))
        return true;
    if (path_of_user_folder(kind, path) && search_base(text_of(path), applications, visit, context))
        return true;
    for (Text rest = text_of(variable_or(FOLDERS[kind].system_variable, FOLDERS[kind].system_default));
         rest.length;)
        if (search_base(text_next_part(&rest, ':'), applications, visit, context))
            return true;
    return false;
}
