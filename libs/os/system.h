// What POSIX and Windows do differently, beyond what MinGW's C library evens out. posix/ and windows/ each
// have this, resources.h, http.h, memory.h, process.h and termination.h. A call that fails without an Error
// sets errno.
#pragma once

#include <pthread.h>

#include "base/error.h"

enum { PATH_SIZE = 4096 };

#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
#define PATH_LIST_SEPARATOR ';'
#define BY_SYSTEM(posix, windows) (windows)
#else
#define PATH_SEPARATORS "/"
#define PATH_LIST_SEPARATOR ':'
#define BY_SYSTEM(posix, windows) (posix)
#endif

// Before anything else. A host that has gone, or a limit on file size, then shows as a failed write.
void system_start(void);

bool system_random(void *bytes, size_t size);

// Whether a read would return at once.
bool system_has_input(int descriptor);

// Waits for standard input. False if whoever read standard output has gone first, which Windows cannot tell.
bool system_await_host(void);

bool system_executable(char path[PATH_SIZE]);

// The file must exist.
bool system_absolute_path(const char *path, char absolute[PATH_SIZE]);

// The name that a chain of symbolic links ends in, which need not exist; or `path` if it is no link.
bool system_follow_links(const char *path, char target[PATH_SIZE]);

bool system_make_folder(const char *path);

// Opens a file to read and write, as the only holder until it is closed. It may be renamed or removed
// meanwhile. `creation` is 0, O_CREAT, or that with O_EXCL. Returns a descriptor, or -1: with EBUSY if
// another has it.
int system_open_exclusive(const char *path, int creation);

// At once, even if `to` exists.
bool system_rename(const char *from, const char *to);

// To the disk. Some file systems refuse that for a folder, and need none.
bool system_sync_file(int descriptor);
void system_sync_folder(const char *path);

// The offset of the first part of the file that has never been written, or -1 if the system knows of none.
int64_t system_first_hole(const char *path);

void *system_open_library(const char *path, Error *error);
void *system_find_symbol(void *library, const char *name);

// The deadline is by clock_ms().
void system_init_condition(pthread_cond_t *condition);
void system_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);
