#include "os/resources.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "os/thread.h"

// The number that is word `index` of a short file, or 0.
static int64_t number_in_file(const char *path, int index) {
    char line[64] = "";
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    const char *cursor = fgets(line, sizeof line, file) ? line : "";
    fclose(file);
    for (int i = 0; i < index; i++)
        text_next_word(&cursor);
    int64_t value = 0;
    return text_to_integer(text_next_word(&cursor), &value) ? value : 0;
}

// Rounded down: threads beyond the quota get the whole process paused, which loses games on time.
static int cores_within_quota(int cores, int64_t quota, int64_t period) {
    return quota > 0 && period > 0 ? (int)CLAMP(quota / period, 1, cores) : cores;
}

int allowed_cores(void) {
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_THREADS;
    cores = cores_within_quota(cores, number_in_file("/sys/fs/cgroup/cpu.max", 0),
                               number_in_file("/sys/fs/cgroup/cpu.max", 1));
    cores = cores_within_quota(cores, number_in_file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", 0),
                               number_in_file("/sys/fs/cgroup/cpu/cpu.cfs_period_us", 0));
    return MIN(cores, MAX_THREADS);
}

int64_t allowed_memory(void) {
    static const char *const LIMITS[] = {"/sys/fs/cgroup/memory.max",
                                         "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    int64_t bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (int i = 0; i < COUNT_OF(LIMITS); i++) {
        const int64_t limit = number_in_file(LIMITS[i], 0);
        bytes = limit > 0 ? MIN(bytes, limit) : bytes;
    }
    return bytes;
}
