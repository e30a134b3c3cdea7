// Slices of strings, words and numbers. Nothing here allocates or changes its input.
#pragma once

#include "base/common.h"

typedef struct Text {
    const char *start;
    int length;
} Text;

// The two arguments of "%.*s". Long input is cut, so that the rest of a message still fits.
#define TEXT_ARGS(text) MIN((text).length, 200), (text).start

Text text_of(const char *string);
Text text_between(const char *start, const char *end);
Text text_trim(Text text);

// Without one pair of enclosing quotes, as a file manager's "copy as path" adds them.
Text text_unquote(Text text);

// The next run of non-blanks, empty at the end of the string. Moves the cursor past it.
Text text_next_word(const char **cursor);

// The next part of a list that `separator` divides. Shortens `rest` by it.
Text text_next_part(Text *rest, char separator);

bool text_is(Text text, const char *string);
bool text_is_any_case(Text text, const char *string);
bool text_contains_any_case(Text text, Text part);

// Removes `prefix` if the text starts with it.
bool text_strip_prefix(Text *text, const char *prefix);

// False if the text and its terminator do not fit.
bool text_copy(Text text, char *buffer, size_t size);

// The whole text must be the number. An integer beyond 64 bits saturates; a float must be finite.
bool text_to_integer(Text text, int64_t *value);
bool text_to_real(Text text, double *value);

// Appends to the string in `buffer`, as much as fits.
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);
