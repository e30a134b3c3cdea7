// Results that are slow to compute and harmless to lose, in the user's cache folder.
// Without a folder, or with a read-only or damaged one, everything is simply a miss.
#pragma once

#include "base/error.h"
#include "os/paths.h"

typedef struct Blob {
    void *data; // From malloc().
    size_t size;
} Blob;

// `kind` starts the file's name. `hash` must cover all that the contents depend on.
typedef struct CacheKey {
    const char *kind;
    uint64_t hash;
} CacheKey;

void cache_key_add(CacheKey *key, const void *data, size_t size);
void cache_key_add_text(CacheKey *key, const char *text);

// The cache's folder, which may not exist yet. False if the environment does not say where it is.
bool cache_folder(char path[PATH_SIZE]);

bool cache_read(CacheKey key, Blob *blob);

// Takes the entry's lock, which this process then holds until it closes *descriptor. False if another process
// holds it. Without a writable cache there is no entry to guard: it gives true, and *descriptor is -1.
bool cache_lock(CacheKey key, int *descriptor);

// Other processes see the old contents or the new, never a part.
bool cache_write(CacheKey key, Blob blob, Error *error);
