#include "os/library.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "os/paths.h"

// macOS's loader does not search Homebrew's folders, which are these on Apple silicon and on Intel.
#define UNSEARCHED_FOLDERS BY_PLATFORM("", ":/opt/homebrew/lib:/usr/local/lib", "")

// The failure that is reported is that of the first file that exists, or else the first folder's.
static void *open_library(const char *file, const char *folders, Error *error) {
    Text rest = text_of(folders);
    bool has_failed = false;
    bool has_found = false;
    do {
        const Text folder = text_next_part(&rest, PATH_LIST_SEPARATOR);
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%.*s%s%s", folder.length, folder.start, folder.length ? "/" : "", file);
        Error failure;
        void *library = system_open_library(path, &failure);
        if (library)
            return library;
        const bool exists = folder.length && path_is_file(path);
        if (!has_failed || (exists && !has_found))
            *error = failure;
        has_found |= exists;
        has_failed = true;
    } while (rest.length);
    return NULL;
}

static bool searches_system(const char *folders) {
    return !folders[0] || folders[0] == PATH_LIST_SEPARATOR;
}

bool library_load(const char *file, const char *folders, const LibrarySymbol *symbols, int count,
                  Error *error) {
    char list[8 * PATH_SIZE];
    snprintf(list, sizeof list, "%s%s", folders, searches_system(folders) ? UNSEARCHED_FOLDERS : "");
    void *library = open_library(file, list, error);
    for (int i = 0; library && i < count; i++) {
        void *address = system_find_symbol(library, symbols[i].name);
        if (!address)
            return FAIL(error, "%s is too old: it has no function %s", file, symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return library != NULL;
}
