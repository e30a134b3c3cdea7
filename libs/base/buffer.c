#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

bool buffer_append(Buffer *buffer, const void *data, size_t size, Error *error) {
    if (buffer->size + size >= buffer->capacity) {
        const size_t capacity = buffer->size + buffer->size / 2 + size + 1;
        char *larger = realloc(buffer->data, capacity);
        if (!larger)
            return FAIL(error, "out of memory");
        buffer->data = larger;
        buffer->capacity = capacity;
    }
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return true;
}
