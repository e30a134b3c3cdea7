#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const LibrarySymbol *symbols, int count, Error *error) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(error, "%s", dlerror());
    for (int i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return FAIL(error, "%s has no function %s", file, symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return true;
}
