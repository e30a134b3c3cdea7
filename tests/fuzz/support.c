#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backends/verify.h"
#include "fuzz.h"
#include "os/files.h"

const char *fuzz_file(const uint8_t *data, size_t size) {
    static int descriptor = -1;
    static char path[32];
    Error error;
    if (descriptor >= 0)
        close(descriptor);
    descriptor = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    if (!file_write(descriptor, data, size, path, &error))
        abort();
    return path;
}

const char *fuzz_text(const uint8_t *data, size_t size) {
    static char *text;
    free(text);
    text = strndup((const char *)data, size); // No larger than it must be, so that ASan sees an overrun.
    return text;
}

bool fuzz_mentions(const uint8_t *data, size_t size, const char *word) {
    return text_contains_any_case((Text){(const char *)data, (int)size}, text_of(word));
}

void fuzz_evaluate(Backend *backend) {
    Probe probe;
    Error error = {0};
    const bool has_results = probe_record(&probe, backend, &error);
    assert(has_results || error.message[0]);
}
