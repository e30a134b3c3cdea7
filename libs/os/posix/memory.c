#include "os/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "os/posix/kernel.h"

bool pages_reserve(Pages *pages, size_t size, const char *purpose, Error *error) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return FAIL(error, "out of memory: %zu MB for %s", size >> 20, purpose);
    // Weights and the graph both span more memory than the TLB covers with small pages. Small blocks
    // do without: the system would join neighbours into huge pages, and so back all of each.
    if (size >= 2 << 20)
        kernel_prefer_huge_pages(start, size);
    *pages = (Pages){start, size};
    return true;
}

void pages_release(Pages *pages) {
    if (pages->start)
        munmap(pages->start, pages->size);
    *pages = (Pages){0};
}

void pages_discard(void *start, size_t size) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t before = (page - (uintptr_t)start % page) % page;
    if (size >= before + page)
        kernel_discard_pages((char *)start + before, (size - before) / page * page);
}
