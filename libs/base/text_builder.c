#include "base/text_builder.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void builder_free(TextBuilder *builder) {
    free(builder->buffer.data);
    *builder = (TextBuilder){0};
}

void builder_clear(TextBuilder *builder) {
    builder->buffer.size = 0;
    if (builder->buffer.data)
        builder->buffer.data[0] = '\0';
}

void builder_add(TextBuilder *builder, Text text) {
    Error error;
    if (text.length && !buffer_append(&builder->buffer, text.start, (size_t)text.length, &error))
        builder->has_failed = true;
}

void builder_print(TextBuilder *builder, const char *format, ...) {
    char piece[256];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    assert(length >= 0 && length < (int)sizeof piece);
    builder_add(builder, (Text){piece, length});
}

void builder_add_json(TextBuilder *builder, Text text) {
    builder_add(builder, text_of("\""));
    const char *plain = text.start;
    const char *end = text.start + text.length;
    for (const char *at = plain; at < end; at++) {
        const unsigned char c = (unsigned char)*at;
        const bool needs_code = c < ' ' || c == '<';
        if (!needs_code && c != '"' && c != '\\')
            continue;
        builder_add(builder, text_between(plain, at));
        builder_print(builder, needs_code ? "\\u%04x" : "\\%c", c);
        plain = at + 1;
    }
    builder_add(builder, text_between(plain, end));
    builder_add(builder, text_of("\""));
}

Text builder_text(const TextBuilder *builder) {
    return (Text){builder->buffer.data ? builder->buffer.data : "", (int)builder->buffer.size};
}

bool builder_check(const TextBuilder *builder, Error *error) {
    return !builder->has_failed || FAIL(error, "out of memory");
}
