#include "os/memory.h"

#include <windows.h>

enum { PAGE_BYTES = 4096 };

bool pages_reserve(Pages *pages, size_t size, const char *purpose, Error *error) {
    void *start = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!start)
        return FAIL(error, "out of memory: %zu MB for %s", size >> 20, purpose);
    *pages = (Pages){start, size};
    return true;
}

void pages_release(Pages *pages) {
    if (pages->start)
        VirtualFree(pages->start, 0, MEM_RELEASE);
    *pages = (Pages){0};
}

void pages_discard(void *start, size_t size) {
    const size_t before = (PAGE_BYTES - (uintptr_t)start % PAGE_BYTES) % PAGE_BYTES;
    if (size >= before + PAGE_BYTES)
        VirtualAlloc((char *)start + before, (size - before) / PAGE_BYTES * PAGE_BYTES, MEM_RESET,
                     PAGE_READWRITE);
}
