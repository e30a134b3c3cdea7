// Bytes that grow at the end.
#pragma once

#include "base/error.h"

// A zeroed one is empty. free() its data, which a NUL follows once anything has been appended.
typedef struct Buffer {
    char *data;
    size_t size, capacity;
} Buffer;

bool buffer_append(Buffer *buffer, const void *data, size_t size, Error *error);
