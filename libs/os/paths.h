// Where the program is, and where it looks for its files.
#pragma once

#include "base/common.h"

enum { PATH_SIZE = 4096 };

typedef enum { FOLDERS_CONFIG, FOLDERS_DATA, FOLDERS_CACHE } FolderKind;

bool path_of_executable(char path[PATH_SIZE]);

// False if the result does not fit.
bool path_join(char path[PATH_SIZE], const char *folder, const char *name);

bool path_is_file(const char *path);

// The user's XDG folder of that kind. False if the environment names neither it nor a home.
bool path_of_user_folder(FolderKind kind, char path[PATH_SIZE]);

// Calls `visit` on the executable's folder, then on each XDG folder of that kind (the user's first)
// joined with each of `applications`, a list that ends in NULL. Stops with true when `visit` gives true.
bool path_search_folders(FolderKind kind, const char *const *applications,
                         bool (*visit)(const char *folder, void *context), void *context);
