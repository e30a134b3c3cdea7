#include "os/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "os/paths.h"

// The first folder's failure is the one reported.
static void *open_library(const char *file, const char *folders, Error *error) {
    Text rest = text_of(folders);
    bool has_failed = false;
    do {
        const Text folder = text_next_part(&rest, ':');
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%.*s%s%s", folder.length, folder.start, folder.length ? "/" : "", file);
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        const char *reason = dlerror();
        if (!has_failed)
            error_set(error, "%s", reason);
        has_failed = true;
    } while (rest.length);
    return NULL;
}

bool library_load(const char *file, const char *folders, const LibrarySymbol *symbols, int count,
                  Error *error) {
    void *library = open_library(file, folders, error);
    for (int i = 0; library && i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return FAIL(error, "%s is too old: it has no function %s", file, symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return library != NULL;
}
