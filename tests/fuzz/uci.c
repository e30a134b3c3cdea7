// Whole conversations. Each `go` gets one `bestmove`.
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "options/options.h"
#include "os/lines.h"
#include "uci/uci.h"

// Those that write files, or may rightly take any amount of time or memory.
static bool is_costly(const uint8_t *data, size_t size) {
    static const char *const WORDS[] = {"file", "path", "backend", "perft", "hash", "ramlimit"};
    for (int i = 0; i < COUNT_OF(WORDS); i++)
        if (fuzz_mentions(data, size, WORDS[i]))
            return true;
    return fuzz_mentions(data, size, "wait") &&
           (fuzz_mentions(data, size, "limit") || fuzz_mentions(data, size, "mate"));
}

static int count_lines(const char *path, const char *first_word) {
    Error error;
    LineReader *reader = line_reader_open(path, &error);
    const char *line = NULL;
    int count = 0;
    for (LineStatus status; (status = line_reader_next(reader, &line, &error)) != LINE_END;) {
        const Text word = status == LINE_READ ? text_next_word(&line) : text_of("");
        if (text_is(word, "quit"))
            break;
        count += text_is(word, first_word);
    }
    line_reader_close(reader);
    return count;
}

static void redirect(int descriptor, int standard) {
    if (descriptor < 0 || dup2(descriptor, standard) < 0)
        abort();
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Settings settings;
    if (is_costly(data, size))
        return INPUT_UNWANTED;
    settings_init(&settings);
    text_copy(text_of("random"), settings.backend.name, sizeof settings.backend.name);
    settings.hash_megabytes = settings.search.threads = 1;
    settings.nodes_limit = 40;
    const char *input = fuzz_file(data, size);
    redirect(open(input, O_RDONLY), STDIN_FILENO);
    redirect(memfd_create("output", 0), STDOUT_FILENO);
    Error error;
    const bool has_run = uci_run(&settings, &error);
    assert(has_run && count_lines("/proc/self/fd/1", "bestmove") == count_lines(input, "go"));
    return 0;
}
