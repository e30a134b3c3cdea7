// Where the program is, and where it looks for its files.
#pragma once

#include "os/system.h"

typedef enum { FOLDERS_CONFIG, FOLDERS_DATA, FOLDERS_CACHE } FolderKind;

// The file of the leeward program, which child processes run, and beside which nets are looked for. It is the
// process's executable, unless the library has named another before its first use.
bool path_of_program(char path[PATH_SIZE]);
void path_set_program(const char *path);

bool path_of_program_folder(char path[PATH_SIZE]);

// The part after the last separator.
const char *path_name(const char *path);

// Appends six random letters and digits. False, with errno, if they do not fit or cannot be had.
bool path_append_random(char path[PATH_SIZE]);

// False if the result does not fit.
bool path_join(char path[PATH_SIZE], const char *folder, const char *name);

bool path_is_file(const char *path);

// Calls `visit` on each existing path that matches, in the order of strcmp(), and stops with true when
// `visit` gives true. A `*` matches any run of characters within one name, but no hidden name; nothing else
// is special.
bool path_glob(const char *pattern, bool (*visit)(const char *path, void *context), void *context);

// The user's folder of that kind. False if the environment does not say where that is.
bool path_of_user_folder(FolderKind kind, char path[PATH_SIZE]);

// The variables that would say where the user's folder is, for an error message.
const char *path_user_variables(FolderKind kind);

// Calls `visit` on the executable's folder, then on each folder of that kind (the user's first)
// joined with each of `applications`, a list that ends in NULL. Stops with true when `visit` gives true.
bool path_search_folders(FolderKind kind, const char *const *applications,
                         bool (*visit)(const char *folder, void *context), void *context);
