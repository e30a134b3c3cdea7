#include "os/posix/kernel.h"

#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

// The default limit on Linux is 1024 or more, so a lower limit is the user's choice.
void kernel_allow_open_files(void) {
}

void kernel_prefer_huge_pages(void *start, size_t size) {
    madvise(start, size, MADV_HUGEPAGE);
}

void kernel_discard_pages(void *start, size_t size) {
    madvise(start, size, MADV_DONTNEED);
}

bool kernel_open_pipe(int ends[2]) {
    return pipe2(ends, O_CLOEXEC) == 0;
}

char **kernel_environment(void) {
    return environ;
}

void kernel_die_with_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static sem_t semaphore;

void kernel_open_semaphore(void) {
    sem_init(&semaphore, 0, 0);
}

void kernel_post_semaphore(void) {
    sem_post(&semaphore);
}

void kernel_await_semaphore(void) {
    while (sem_wait(&semaphore) != 0) { // A signal has interrupted it.
    }
}
