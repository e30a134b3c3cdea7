// What Linux, macOS and Windows do differently, beyond what their C libraries even out. This header, and
// c_locale.h, resources.h, http.h, memory.h, process.h and termination.h, are implemented in windows/, and in
// posix/ together with linux/ or macos/. A call that fails without an Error sets errno.
#pragma once

#include <pthread.h>
#include <sys/stat.h>

#include "base/error.h"

enum { PATH_SIZE = 4096 };

// Picks one of three expressions, such as a library's file names. The others are not compiled.
#if defined(_WIN32)
#define BY_PLATFORM(on_linux, on_macos, on_windows) (on_windows)
#elif defined(__APPLE__)
#define BY_PLATFORM(on_linux, on_macos, on_windows) (on_macos)
#else
#define BY_PLATFORM(on_linux, on_macos, on_windows) (on_linux)
#endif

// Picks one of two, where Linux and macOS agree.
#define BY_SYSTEM(posix, windows) BY_PLATFORM(posix, posix, windows)

// For open(). On Windows, a program around the library may have left text mode as the default.
#define OPEN_BINARY BY_SYSTEM(0, O_BINARY)

#define PATH_SEPARATORS BY_SYSTEM("/", "/\\")
#define PATH_LIST_SEPARATOR BY_SYSTEM(':', ';')

// Call it first. A closed pipe or a limit on file size then makes a write fail, and does not end the process.
void system_start(void);

// Does as much for one thread alone, which is all that the library may change.
void system_start_thread(void);

// Closes standard error and all later files for the calling thread alone, and for good. Only Linux can,
// from 5.9 on.
void system_mute_thread(void);

// Fills the bytes from the system's source of randomness, up to 256 at a time.
bool system_random(void *bytes, size_t size);

// Whether a read would return at once.
bool system_has_input(int descriptor);

// Waits until standard input can be read. False if the reader of standard output has gone before that.
// Only Linux can tell; elsewhere it gives true at once.
bool system_await_host(void);

// The absolute paths of the process's executable, and of the file that holds this code, which may be a
// library.
bool system_executable(char path[PATH_SIZE]);
bool system_own_file(char path[PATH_SIZE]);

// Fails if the file does not exist, except on Windows.
bool system_absolute_path(const char *path, char absolute[PATH_SIZE]);

// The name that a chain of symbolic links ends in, which need not exist; or `path` if it is no link.
bool system_follow_links(const char *path, char target[PATH_SIZE]);

bool system_make_folder(const char *path);

// Opens a file to read and write, as the only holder until it is closed. It may be renamed or removed
// meanwhile. `creation` is 0, O_CREAT, or that with O_EXCL. Returns a descriptor, or -1: with EBUSY if
// another has it.
int system_open_exclusive(const char *path, int creation);

// Renames in one step, and replaces `to` if it exists.
bool system_rename(const char *from, const char *to);

// These wait until the contents are on the disk. A file system may refuse that for a folder, which is
// ignored.
bool system_sync_file(int descriptor);
void system_sync_folder(const char *path);

// The offset of the first part of the file that has never been written, or -1 if the system knows of none.
int64_t system_first_hole(const char *path);

// In seconds since 1970, with a fraction where the system gives one.
double system_modification_time(const struct stat *status);

void *system_open_library(const char *path, Error *error);
void *system_find_symbol(void *library, const char *name);

// A condition for system_wait_until(), whose deadline is a time of clock_ms().
void system_init_condition(pthread_cond_t *condition);
void system_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);
