// Text that is put together from many pieces. Running out of memory is noted, and reported once at the end.
#pragma once

#include "base/buffer.h"
#include "base/text.h"

// A zeroed one is empty.
typedef struct TextBuilder {
    Buffer buffer;
    bool has_failed;
} TextBuilder;

void builder_free(TextBuilder *builder);

// Empties it, and keeps its memory.
void builder_clear(TextBuilder *builder);

void builder_add(TextBuilder *builder, Text text);

// For short pieces: the result must be under 256 bytes.
void builder_print(TextBuilder *builder, const char *format, ...) PRINTF_LIKE(2);

// Adds UTF-8 text as a JSON string, with its quotes. It has no '<', and so is safe within an HTML script.
void builder_add_json(TextBuilder *builder, Text text);

// What it holds, with a NUL after it. It is valid until the next change.
Text builder_text(const TextBuilder *builder);

// False if a piece was lost.
bool builder_check(const TextBuilder *builder, Error *error);
