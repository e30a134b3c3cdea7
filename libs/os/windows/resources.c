#include "os/resources.h"

#include <windows.h>

// It counts the cores of one processor group only, and a group has at most 64.
int allowed_cores(void) {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return MAX(__builtin_popcountll(allowed), 1);
}

int64_t allowed_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return (int64_t)status.ullTotalPhys;
}
