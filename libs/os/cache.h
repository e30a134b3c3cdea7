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

// False if the environment names none. It may not exist yet.
bool cache_folder(char path[PATH_SIZE]);

bool cache_read(CacheKey key, Blob *blob);

// False while another process holds the entry's lock. Otherwise this one does, until it closes *descriptor;
// that is -1 where there can be no lock, and so no entry to guard.
bool cache_lock(CacheKey key, int *descriptor);

// Other processes see the old contents or the new, never a part.
bool cache_write(CacheKey key, Blob blob, Error *error);
