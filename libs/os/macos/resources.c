// macOS has neither affinity masks nor containers, so a process may use the whole machine.
#include "os/resources.h"

#include <sys/sysctl.h>
#include <unistd.h>

#include "os/thread.h"

// On Apple silicon, this counts the efficiency cores too.
int allowed_cores(void) {
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return (int)CLAMP(cores, 1, MAX_THREADS);
}

int64_t allowed_memory(void) {
    int64_t bytes = 0;
    size_t size = sizeof bytes;
    sysctlbyname("hw.memsize", &bytes, &size, NULL, 0);
    return bytes;
}
