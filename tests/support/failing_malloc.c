// For LD_PRELOAD: the allocation whose number is in FAILING_ALLOCATION fails, and says so on standard error.
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): these are glibc's names for its own.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)

static atomic_long countdown;

__attribute__((constructor)) static void start(void) {
    const char *number = getenv("FAILING_ALLOCATION");
    countdown = number ? strtol(number, NULL, 10) : 0;
}

static bool fails(void) {
    static const char MESSAGE[] = "allocation fails\n";
    if (--countdown != 0 || write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1) < 0)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return fails() ? NULL : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return fails() ? NULL : __libc_memalign(alignment, size);
}
