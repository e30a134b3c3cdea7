#include "options/flags.h"

#include <stdio.h>
#include <string.h>

#include "os/lines.h"

static bool refuse_unknown_flag(Error *error, const char *flag) {
    error_set(error, UNKNOWN_FLAG "%.200s.", flag);
    error->code = ERROR_UNKNOWN_FLAG;
    return false;
}

const Option *option_of_flag(Text flag, unsigned scopes) {
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->flag && option_in_scope(option, scopes) && text_is(flag, option->flag))
            return option;
    return NULL;
}

static const Option *find_letter(const char *argument) {
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->letter && strcmp(argument, (char[]){'-', option->letter, '\0'}) == 0)
            return option;
    return NULL;
}

static bool set_flag(Settings *settings, const Option *option, Text value, Notifier notifier, Error *error) {
    if (option_set(settings, option, value, notifier, error))
        return true;
    error_prefix(error, "--%s", option->flag);
    return false;
}

// Applies "name=value", "name" or "no-name", with or without the two dashes before it.
static bool apply_long_flag(Settings *settings, const char *whole, unsigned scopes, Notifier notifier,
                            Error *error) {
    Text value = text_of(whole);
    text_strip_prefix(&value, "--");
    const bool has_value = strchr(whole, '=') != NULL;
    Text name = text_trim(text_next_part(&value, '='));
    const Option *option = option_of_flag(name, scopes);
    value = text_unquote(text_trim(value));
    // As in lc0, `--name=` turns a switch on, as `--name` does.
    if (option && option->type == OPTION_FLAG && !value.length)
        return set_flag(settings, option, text_of("true"), notifier, error);
    if (option && has_value)
        return set_flag(settings, option, value, notifier, error);
    if (option)
        return FAIL(error, "--%s needs a value, as in --%s=VALUE", option->flag, option->flag);
    // lc0 ignores the value of `--no-name`. We refuse `--no-name=false`, which could be meant either way.
    const bool is_affirmed = !value.length || text_is(value, "true");
    option = is_affirmed && text_strip_prefix(&name, "no-") ? option_of_flag(name, scopes) : NULL;
    if (option && option->type == OPTION_FLAG)
        return set_flag(settings, option, text_of("false"), notifier, error);
    return refuse_unknown_flag(error, whole);
}

static bool toggle_flag(Settings *settings, const Option *option, Notifier notifier, Error *error) {
    char present[8];
    option_format(settings, option, present, sizeof present);
    return set_flag(settings, option, text_of(strcmp(present, "true") == 0 ? "false" : "true"), notifier,
                    error);
}

bool flag_lengthen(char **arguments, int count, int *index, char *flag, size_t size, Error *error) {
    const char *argument = arguments[(*index)++];
    const Option *option = find_letter(argument);
    if (!option)
        return refuse_unknown_flag(error, argument);
    if (option->type != OPTION_FLAG && *index == count)
        return FAIL(error, "-%c needs a value after it", option->letter);
    snprintf(flag, size, "--%s=%s", option->flag,
             option->type == OPTION_FLAG ? "true" : arguments[(*index)++]);
    return true;
}

bool flags_parse(Settings *settings, char **arguments, int count, unsigned scopes, Notifier notifier,
                 Error *error) {
    bool ok = true;
    for (int i = 0; i < count && ok;) {
        const Option *option = find_letter(arguments[i]);
        char flag[PATH_SIZE + 64];
        if (strncmp(arguments[i], "--", 2) == 0) {
            ok = apply_long_flag(settings, arguments[i++], scopes, notifier, error);
        } else if (option && !option_in_scope(option, scopes)) {
            ok = refuse_unknown_flag(error, arguments[i]);
        } else if (option && option->type == OPTION_FLAG) {
            ok = toggle_flag(settings, option, notifier, error);
            i++;
        } else {
            ok = flag_lengthen(arguments, count, &i, flag, sizeof flag, error) &&
                 apply_long_flag(settings, flag, scopes, notifier, error);
        }
    }
    return ok;
}

static bool find_config_in(const char *folder, void *path) {
    return (path_join(path, folder, "leeward.config") && path_is_file(path)) ||
           (path_join(path, folder, "lc0.config") && path_is_file(path));
}

bool config_find(const Settings *settings, char path[PATH_SIZE]) {
    static const char *const applications[] = {"leeward", "lc0", NULL};
    if (strcmp(settings->config_file, DEFAULT_CONFIG) == 0)
        return path_search_folders(FOLDERS_CONFIG, applications, find_config_in, path);
    return settings->config_file[0] && text_copy(text_of(settings->config_file), path, PATH_SIZE);
}

bool config_read(Settings *settings, const char *path, Notifier notifier, Error *error) {
    LineReader *reader = line_reader_open(path, error);
    if (!reader) {
        error_prefix(error, "cannot read the config file");
        return false;
    }
    const char *line = NULL;
    LineStatus status = LINE_READ;
    while ((status = line_reader_next(reader, &line, error)) == LINE_READ)
        if (line[0] != '#' && !apply_long_flag(settings, line, FOR_ENGINE, notifier, error))
            break;
    if (status != LINE_END) {
        error_prefix(error, "%s, line %lld", path, (long long)line_reader_number(reader));
        error->code = ERROR_OTHER; // The fault is the file's, and not the command line's.
    }
    line_reader_close(reader);
    return status == LINE_END;
}
