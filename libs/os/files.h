// Files that must survive a crash or a power cut.
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "os/paths.h"

// With the folders above it.
bool folder_make(const char *path, Error *error);

// All of it, or an error that names `path`.
bool file_write(int descriptor, const void *data, size_t size, const char *path, Error *error);

// Makes the creation, renaming or removal of that file durable.
void folder_sync_above(const char *path);

// A draft is written under another name, which is hidden and has another ending. Publishing closes it, and
// the file then appears with all its contents, and on disk, or not at all.
void path_of_draft(const char *path, char draft[PATH_SIZE]);
FILE *draft_open(const char *path, Error *error);
bool draft_publish(FILE *file, const char *path, Error *error);

// A draft of those bytes, published.
bool file_write_whole(const char *path, const void *data, size_t size, Error *error);
