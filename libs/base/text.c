#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_blank(char c) {
    return isspace((unsigned char)c);
}

Text text_of(const char *string) {
    return (Text){string, (int)strlen(string)};
}

Text text_between(const char *start, const char *end) {
    return (Text){start, (int)(end - start)};
}

Text text_trim(Text text) {
    while (text.length && is_blank(text.start[0]))
        text = (Text){text.start + 1, text.length - 1};
    while (text.length && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

Text text_unquote(Text text) {
    const bool quoted = text.length >= 2 && (text.start[0] == '"' || text.start[0] == '\'') &&
                        text.start[text.length - 1] == text.start[0];
    return quoted ? (Text){text.start + 1, text.length - 2} : text;
}

Text text_next_word(const char **cursor) {
    while (is_blank(**cursor))
        ++*cursor;
    const char *start = *cursor;
    while (**cursor && !is_blank(**cursor))
        ++*cursor;
    return text_between(start, *cursor);
}

Text text_next_part(Text *rest, char separator) {
    const char *end = rest->start + rest->length;
    const char *found = memchr(rest->start, separator, (size_t)rest->length);
    const Text part = text_between(rest->start, found ? found : end);
    *rest = text_between(found ? found + 1 : end, end);
    return part;
}

bool text_is(Text text, const char *string) {
    return strlen(string) == (size_t)text.length && strncmp(text.start, string, (size_t)text.length) == 0;
}

bool text_is_any_case(Text text, const char *string) {
    return strlen(string) == (size_t)text.length && strncasecmp(text.start, string, (size_t)text.length) == 0;
}

bool text_contains_any_case(Text text, Text part) {
    for (int i = 0; i + part.length <= text.length; i++)
        if (strncasecmp(text.start + i, part.start, (size_t)part.length) == 0)
            return true;
    return false;
}

bool text_strip_prefix(Text *text, const char *prefix) {
    const int length = (int)strlen(prefix);
    if (text->length < length || memcmp(text->start, prefix, (size_t)length) != 0)
        return false;
    *text = (Text){text->start + length, text->length - length};
    return true;
}

bool text_copy(Text text, char *buffer, size_t size) {
    if ((size_t)text.length >= size)
        return false;
    memcpy(buffer, text.start, (size_t)text.length);
    buffer[text.length] = '\0';
    return true;
}

bool text_to_integer(Text text, int64_t *value) {
    char digits[64];
    char *end = NULL;
    if (!text.length || !text_copy(text, digits, sizeof digits))
        return false;
    *value = strtoll(digits, &end, 10);
    return *end == '\0';
}

bool text_to_real(Text text, double *value) {
    char digits[64];
    char *end = NULL;
    if (!text.length || !text_copy(text, digits, sizeof digits))
        return false;
    *value = strtod(digits, &end);
    return *end == '\0' && isfinite(*value);
}

void text_append(char *buffer, size_t size, const char *format, ...) {
    const size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}
