#include "backends/gpu/device.h"

#include <string.h>

bool error_for_lack_of_memory(Error *error, const Device *device) {
    error_prefix(error, "the net does not fit in the memory of %s; use a smaller one, or fp16", device->name);
    return false;
}

void error_from_compiler_log(Error *error, const char *log) {
    const char *line = strstr(log, "error");
    for (line = line ? line : log; line > log && line[-1] != '\n';)
        line--;
    error_set(error, "the kernels do not compile; please report this: %.*s", (int)strcspn(line, "\n"), line);
}
