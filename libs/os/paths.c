#include "os/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

static const struct {
    const char *user_variable, *user_default, *advice, *system_variable, *system_default;
} FOLDERS[] = {
#if defined(_WIN32)
    [FOLDERS_CONFIG] = {"APPDATA", NULL, "APPDATA", "", ""},
    [FOLDERS_DATA] = {"LOCALAPPDATA", NULL, "LOCALAPPDATA", "", ""},
    [FOLDERS_CACHE] = {"LOCALAPPDATA", NULL, "LOCALAPPDATA", "", ""},
#elif defined(__APPLE__) // The defaults are lc0's, so that its config file and its nets are found.
    [FOLDERS_CONFIG] = {"XDG_CONFIG_HOME", "Library/Preferences", "HOME or XDG_CONFIG_HOME",
                        "XDG_CONFIG_DIRS", ""},
    [FOLDERS_DATA] = {"XDG_DATA_HOME", "Library", "HOME or XDG_DATA_HOME", "XDG_DATA_DIRS", ""},
    [FOLDERS_CACHE] = {"XDG_CACHE_HOME", "Library/Caches", "HOME or XDG_CACHE_HOME", "", ""},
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

static char named_program[PATH_SIZE];

void path_set_program(const char *path) {
    text_copy(text_of(path), named_program, PATH_SIZE);
}

bool path_of_program(char path[PATH_SIZE]) {
    return named_program[0] ? text_copy(text_of(named_program), path, PATH_SIZE) : system_executable(path);
}

bool path_of_program_folder(char path[PATH_SIZE]) {
    const ptrdiff_t length = path_of_program(path) ? path_name(path) - path : 0;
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

static bool name_matches(const char *name, Text pattern) {
    int next = 0, after_star = -1;
    const char *star_end = name; // Where the run ends that the last `*` stands for.
    while (*name) {
        if (next < pattern.length && pattern.start[next] == '*') {
            after_star = ++next;
            star_end = name;
        } else if (next < pattern.length && pattern.start[next] == *name) {
            next++;
            name++;
        } else if (after_star >= 0) {
            next = after_star;
            name = ++star_end;
        } else {
            return false;
        }
    }
    while (next < pattern.length && pattern.start[next] == '*')
        next++;
    return next == pattern.length;
}

enum { NAME_SIZE = 1024 };

// Replaces `name` with the first match in the folder that sorts after it. False if there is none.
static bool next_match(DIR *folder, Text pattern, char name[NAME_SIZE]) {
    char first[NAME_SIZE] = "";
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *found = entry->d_name;
        if (found[0] != '.' && name_matches(found, pattern) && strcmp(found, name) > 0 &&
            (!first[0] || strcmp(found, first) < 0))
            snprintf(first, sizeof first, "%s", found);
    }
    memcpy(name, first, sizeof first);
    return name[0] != '\0';
}

// The first `settled` characters are real names by now, in which a `*` stands for itself.
// NOLINTNEXTLINE(misc-no-recursion): it goes one level deeper for each name with a `*`.
static bool glob_from(const char *pattern, size_t settled, bool (*visit)(const char *path, void *context),
                      void *context) {
    const char *star = strchr(pattern + settled, '*');
    if (!star)
        return stat(pattern, &(struct stat){0}) == 0 && visit(pattern, context);
    const char *start = star;
    while (start > pattern && !strchr(PATH_SEPARATORS, start[-1]))
        start--;
    const char *rest = star + strcspn(star, PATH_SEPARATORS);
    const int folder_length = (int)(start - pattern);

    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%.*s.", folder_length, pattern);
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool is_done = false;
    char name[NAME_SIZE] = "";
    while (!is_done && next_match(folder, text_between(start, rest), name))
        is_done = snprintf(path, sizeof path, "%.*s%s%s", folder_length, pattern, name, rest) < PATH_SIZE &&
                  glob_from(path, (size_t)folder_length + strlen(name), visit, context);
    closedir(folder);
    return is_done;
}

bool path_glob(const char *pattern, bool (*visit)(const char *path, void *context), void *context) {
    return glob_from(pattern, 0, visit, context);
}

// The XDG specification treats an empty variable as unset.
static const char *variable_or(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

bool path_of_user_folder(FolderKind kind, char path[PATH_SIZE]) {
    const char *named = variable_or(FOLDERS[kind].user_variable, NULL);
    const char *home = variable_or("HOME", NULL);
    if (named)
        return text_copy(text_of(named), path, PATH_SIZE);
    return home && FOLDERS[kind].user_default && path_join(path, home, FOLDERS[kind].user_default);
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
