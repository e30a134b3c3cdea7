// Files that must survive a crash or a power cut.
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "os/paths.h"

// Makes the folder, and any that are missing above it. It may exist already.
bool folder_make(const char *path, Error *error);

// Visits each entry but the hidden ones, and nothing if the folder cannot be read.
void folder_list(const char *folder, void (*visit)(const char *path, void *context), void *context);

// Writes all the bytes, or fails with an error that names `path`.
bool file_write(int descriptor, const void *data, size_t size, const char *path, Error *error);

// A descriptor for file_append(), or -1. It makes the file if there is none.
int file_open_to_append(const char *path, Error *error);

// Appends all the bytes in one write, or else takes back what was written, as on a full disk.
bool file_append(int descriptor, const void *data, size_t size, const char *path, Error *error);

// Makes the creation, renaming or removal of that file durable.
void folder_sync_above(const char *path);

// Waits until the open file is on the disk, and then renames it from `from` to `to`.
bool file_rename_durably(int descriptor, const char *from, const char *to, Error *error);

// A draft is written under another name, which is hidden and has another ending. Publishing closes it, and
// the file then appears with all its contents, and on disk, or not at all. It has one writer at a time.
void path_of_draft(const char *path, char draft[PATH_SIZE]);
FILE *draft_open(const char *path, Error *error);
bool draft_publish(FILE *file, const char *path, Error *error);

// The descriptor of a draft with whatever an earlier writer left in it, or -1.
int draft_resume(const char *path, Error *error);

// Writes the bytes to a draft, and publishes it.
bool file_write_whole(const char *path, const void *data, size_t size, Error *error);
