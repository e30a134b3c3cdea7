#include "library/options.h"

#include <string.h>

#include "options/flags.h"

static const Option *find_option(const char *name, Error *error) {
    char flag[128] = "";
    text_copy(text_of(name), flag, sizeof flag);
    for (char *c = flag; (c = strchr(c, '_'));)
        *c = '-';
    const Option *option = option_of_flag(text_of(flag), FOR_ENGINE);
    if (!option)
        option = option_named(text_of(name));
    if (option && option->type != OPTION_BUTTON)
        return option;
    error_set(error, option ? "%.200s is a button of UCI, and no option" : "there is no option '%.200s'",
              name);
    return NULL;
}

static bool apply(Settings *settings, leeward_option given, bool is_configs_turn, Notifier notifier,
                  Error *error) {
    if (!given.name || !given.value)
        return FAIL(error, "an option's name or value is NULL");
    const Option *option = find_option(given.name, error);
    if (!option)
        return false;
    if ((option == option_named(text_of("ConfigFile"))) != is_configs_turn)
        return true;
    if (!option_set(settings, option, text_of(given.value), notifier, error)) {
        error_prefix(error, "%s", given.name);
        return false;
    }
    char config[PATH_SIZE];
    return !is_configs_turn || !config_find(settings, config) ||
           config_read(settings, config, notifier, error);
}

bool options_apply(Settings *settings, const leeward_option *options, size_t count, Notifier notifier,
                   Error *error) {
    if (count && !options)
        return FAIL(error, "the options are NULL");
    for (size_t i = 0; i < 2 * count; i++)
        if (!apply(settings, options[i % count], i < count, notifier, error))
            return false;
    // The net may be read again, after the program around us has changed its folder.
    char absolute[PATH_SIZE];
    if (path_is_file(settings->backend.weights) && system_absolute_path(settings->backend.weights, absolute))
        text_copy(text_of(absolute), settings->backend.weights, PATH_SIZE);
    return true;
}
