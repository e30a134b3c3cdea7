// BackendOptions, with any nesting of wrappers, over the net in the working folder.
#include "backends/registry.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static BackendChoice choice = {.name = AUTO_BACKEND, .weights = "net.pb.gz"};
    Error error = {0};
    if (fuzz_mentions(data, size, "delay") ||
        !text_copy(text_of(fuzz_text(data, size)), choice.options, sizeof choice.options))
        return INPUT_UNWANTED;
    Backend *backend = backend_open(&choice, (Notifier){0}, &error);
    assert(backend || error.message[0]);
    if (backend)
        fuzz_evaluate(backend);
    backend_close(backend);
    return 0;
}
