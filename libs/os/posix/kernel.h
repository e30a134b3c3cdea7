// What Linux and macOS each offer in their own way, beyond POSIX. linux/ and macos/ implement it.
#pragma once

#include "base/common.h"

// Lets the process hold 1024 files open. Self-play needs one for each game in progress.
void kernel_allow_open_files(void);

// A hint that the range is used all over, so that large pages would suit it.
void kernel_prefer_huge_pages(void *start, size_t size);

// Lets the system take back these whole pages. They stay usable, but their contents are then undefined.
void kernel_discard_pages(void *start, size_t size);

// Opens a pipe whose ends a new program does not inherit. On failure it sets errno.
bool kernel_open_pipe(int ends[2]);

// The process's variables, as posix_spawn() takes them.
char **kernel_environment(void);

// Has this process killed when its parent ends.
void kernel_die_with_parent(void);

// The process's one semaphore that a signal handler may post to. Opening it sets it to zero.
void kernel_open_semaphore(void);
void kernel_post_semaphore(void);
void kernel_await_semaphore(void);
