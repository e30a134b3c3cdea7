#include "os/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/random.h"
#include "base/text.h"
#include "os/files.h"

enum { MAX_ENTRY_BYTES = 1 << 28 };

typedef struct Header {
    char magic[12];
    uint32_t checksum;
    uint64_t hash, size;
} Header;

void cache_key_add(CacheKey *key, const void *data, size_t size) {
    key->hash = hash_bytes(key->hash, data, size);
}

void cache_key_add_text(CacheKey *key, const char *text) {
    cache_key_add(key, text, strlen(text));
}

bool cache_folder(char path[PATH_SIZE]) {
    char base[PATH_SIZE];
    return path_of_user_folder(FOLDERS_CACHE, base) && path_join(path, base, "leeward");
}

static bool path_of_entry(CacheKey key, char path[PATH_SIZE]) {
    char folder[PATH_SIZE];
    return cache_folder(folder) &&
           snprintf(path, PATH_SIZE, "%s/%s-%016" PRIx64, folder, key.kind, key.hash) < PATH_SIZE;
}

static Header header_for(CacheKey key, Blob blob) {
    return (Header){"leeward c1\n", (uint32_t)crc32_z(0, blob.data, blob.size), key.hash, blob.size};
}

bool cache_read(CacheKey key, Blob *blob) {
    char path[PATH_SIZE];
    FILE *file = path_of_entry(key, path) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    Header header;
    *blob = (Blob){0};
    if (fread(&header, sizeof header, 1, file) == 1 && header.size && header.size <= MAX_ENTRY_BYTES)
        *blob = (Blob){malloc(header.size), header.size};
    bool is_whole = blob->data && fread(blob->data, blob->size, 1, file) == 1;
    fclose(file);
    if (is_whole) {
        const Header expected = header_for(key, *blob);
        is_whole = memcmp(&header, &expected, sizeof header) == 0;
    }
    if (!is_whole) {
        free(blob->data);
        *blob = (Blob){0};
    }
    return is_whole;
}

bool cache_lock(CacheKey key, int *descriptor) {
    char path[PATH_SIZE];
    char folder[PATH_SIZE];
    *descriptor = -1;
    if (!cache_folder(folder) || !path_of_entry(key, path) || !folder_make(folder, &(Error){0}))
        return true;
    text_append(path, sizeof path, ".lock");
    *descriptor = system_open_exclusive(path, O_CREAT);
    return *descriptor >= 0 || errno != EBUSY;
}

bool cache_write(CacheKey key, Blob blob, Error *error) {
    char path[PATH_SIZE];
    char folder[PATH_SIZE];
    if (!cache_folder(folder) || !path_of_entry(key, path))
        return FAIL(error, "there is no cache folder; set %s", path_user_variables(FOLDERS_CACHE));
    FILE *file = folder_make(folder, error) ? draft_open(path, error) : NULL;
    if (!file)
        return false;
    const Header header = header_for(key, blob);
    fwrite(&header, sizeof header, 1, file);
    fwrite(blob.data, 1, blob.size, file);
    return draft_publish(file, path, error);
}
