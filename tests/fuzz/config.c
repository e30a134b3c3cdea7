// The config file. Whatever it sets, each option then shows a value that it would take.
#include "fuzz.h"
#include "options/flags.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Settings settings;
    Error error = {0};
    if (fuzz_mentions(data, size, "logfile")) // It would be created.
        return INPUT_UNWANTED;
    settings_init(&settings);
    const bool is_read = config_read(&settings, fuzz_file(data, size), (Notifier){0}, &error);
    assert(is_read || strstr(error.message, ", line "));
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        char value[PATH_SIZE];
        option_format(&settings, option, value, sizeof value);
        const bool is_taken = option_set(&settings, option, text_of(value), (Notifier){0}, &error);
        assert(is_taken);
    }
    return 0;
}
