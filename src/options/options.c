#include "options/options.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "os/resources.h"

static size_t offset_of(const Option *option) {
    if (option->size)
        return option->offset;
    return offsetof(Settings, unread) + (size_t)(option - OPTIONS) * sizeof(int);
}

void settings_init(Settings *settings) {
    memset(settings, 0, sizeof *settings);
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        Error error;
        const bool is_valid = option_set(settings, option, text_of(option->initial), (Notifier){0}, &error);
        assert(is_valid);
        (void)is_valid;
    }
    settings->hash_megabytes = (int)CLAMP(allowed_memory() / 4 >> 20, 1, settings->hash_megabytes);
}

const Option *option_named(Text name) {
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->name && text_is_any_case(name, option->name))
            return option;
    return NULL;
}

const char *option_choice(const Option *option, int index) {
    return option->type == OPTION_BACKEND ? backend_name_at(index) : option->choices[index];
}

void option_format_range(const Option *option, char *text, size_t size) {
    text[0] = '\0';
    if (option->type == OPTION_FLAG)
        text_append(text, size, "true, false");
    else if (option->type == OPTION_INTEGER || option->type == OPTION_REAL)
        text_append(text, size, "%.10g..%.10g", option->min, option->max);
    else if (option->type == OPTION_CHOICE || option->type == OPTION_BACKEND)
        for (int i = 0; option_choice(option, i); i++)
            text_append(text, size, "%s%s", i ? ", " : "", option_choice(option, i));
    else if (option->type != OPTION_BUTTON)
        text_append(text, size, option->type == OPTION_PATH ? "path" : "text");
}

static bool store_scalar(const Option *option, Text value, void *field) {
    int64_t integer = 0;
    double real = 0;
    switch (option->type) {
    case OPTION_FLAG:
        if (!text_is_any_case(value, "true") && !text_is_any_case(value, "false"))
            return false;
        *(bool *)field = text_is_any_case(value, "true");
        return true;
    case OPTION_INTEGER:
        if (!text_to_integer(value, &integer) || (double)integer < option->min ||
            (double)integer > option->max)
            return false;
        *(int *)field = (int)integer;
        return true;
    case OPTION_REAL:
        if (!text_to_real(value, &real) || real < option->min || real > option->max)
            return false;
        *(float *)field = (float)real;
        return true;
    case OPTION_CHOICE:
        for (int i = 0; option->choices[i]; i++) {
            if (text_is_any_case(value, option->choices[i])) {
                memcpy(field, &i, sizeof i);
                return true;
            }
        }
        return false;
    default:
        return true;
    }
}

static bool store_text(const Option *option, Text value, char *field, Notifier notifier, Error *error) {
    char text[PATH_SIZE];
    if (option->type == OPTION_PATH)
        value = text_unquote(value);
    if (!text_copy(text_is(value, "<empty>") ? text_of("") : value, text, option->size))
        return FAIL(error, "the value is longer than %zu bytes", option->size - 1);
    if (option->check && !option->check(text, notifier, error))
        return false;
    memcpy(field, text, strlen(text) + 1);
    return true;
}

static bool is_text(const Option *option) {
    return option->type == OPTION_TEXT || option->type == OPTION_PATH || option->type == OPTION_BACKEND;
}

bool option_set(Settings *settings, const Option *option, Text value, Notifier notifier, Error *error) {
    char *field = (char *)settings + offset_of(option);
    if (is_text(option))
        return store_text(option, value, field, notifier, error);
    const bool was_on = option->on_change && *(bool *)field;
    if (store_scalar(option, value, field)) {
        if (option->on_change && *(bool *)field != was_on)
            option->on_change(settings);
        return true;
    }
    char range[256];
    option_format_range(option, range, sizeof range);
    const char *kind = "one of";
    if (option->type == OPTION_INTEGER)
        kind = "a whole number in";
    else if (option->type == OPTION_REAL)
        kind = "a number in";
    return FAIL(error, "'%.*s' is not %s %s", TEXT_ARGS(value), kind, range);
}

void option_format(const Settings *settings, const Option *option, char *text, size_t size) {
    const void *field = (const char *)settings + offset_of(option);
    int index = 0;
    if (option->type == OPTION_FLAG) {
        snprintf(text, size, "%s", *(const bool *)field ? "true" : "false");
    } else if (option->type == OPTION_INTEGER) {
        snprintf(text, size, "%d", *(const int *)field);
    } else if (option->type == OPTION_REAL) {
        snprintf(text, size, "%f", (double)*(const float *)field);
    } else if (option->type == OPTION_CHOICE) {
        memcpy(&index, field, sizeof index);
        snprintf(text, size, "%s", option->choices[index]);
    } else {
        snprintf(text, size, "%s", is_text(option) ? (const char *)field : "");
    }
}
