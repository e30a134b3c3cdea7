// Vendor libraries, opened at run time so that the binary starts without them.
#pragma once

#include "base/error.h"

typedef struct LibrarySymbol {
    const char *name;
    void *slot; // The address of the function pointer to fill.
} LibrarySymbol;

// Fills every slot, or fails with the loader's reason. The library stays open for the process's life.
bool library_load(const char *file, const LibrarySymbol *symbols, int count, Error *error);
