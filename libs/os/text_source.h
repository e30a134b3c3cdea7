// A file's bytes as UTF-8, a block at a time. A byte that is no part of a UTF-8 character is taken for
// Windows-1252, which includes Latin-1.
#pragma once

#include "base/buffer.h"

typedef struct TextSource TextSource;

// The file may be gzipped, and a NULL path is standard input.
TextSource *text_source_open(const char *path, Error *error);

// The bytes must outlive the source.
TextSource *text_source_of_bytes(const char *bytes, size_t size, Error *error);

// Harmless on NULL.
void text_source_close(TextSource *source);

// Appends the next block. It fails if that has a NUL byte.
bool text_source_read(TextSource *source, Buffer *text, Error *error);
bool text_source_has_ended(const TextSource *source);

// About which share of the whole the text's first `offset` bytes are. 0 if the size is unknown.
double text_source_share(const TextSource *source, int64_t offset);
