#include "backends/gpu/device.h"

#include <string.h>

void error_from_compiler_log(Error *error, const char *log) {
    const char *line = strstr(log, "error");
    for (line = line ? line : log; line > log && line[-1] != '\n';)
        line--;
    error_set(error, "the kernels do not compile; please report this: %.*s", (int)strcspn(line, "\n"), line);
}
