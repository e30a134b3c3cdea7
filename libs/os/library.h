// Vendor libraries, opened at run time so that the binary starts without them.
#pragma once

#include "os/system.h"

typedef struct LibrarySymbol {
    const char *name;
    void *slot; // The address of the function pointer to fill.
} LibrarySymbol;

// Fills every slot, or fails with the loader's reason. The library stays open for the process's life.
// `folders` has PATH_LIST_SEPARATOR between them, and is tried in order; an empty one, as in "" or
// ":/opt/lib", stands for wherever the system looks. On macOS, a list that starts so ends with Homebrew's
// folders.
bool library_load(const char *file, const char *folders, const LibrarySymbol *symbols, int count,
                  Error *error);

// A library's functions are listed once, as `#define FUNCTIONS(X) X(first) X(second)`. Given these two, the
// list declares the members of a table, with the types from the vendor's header, and describes them for
// library_load(); there, `api` must point to the table. A header may rename a function by a macro.
#define LIBRARY_MEMBER(function) __typeof__(function) *function; // NOLINT(bugprone-macro-parentheses)
#define LIBRARY_SYMBOL(function) {LIBRARY_NAME(function), &api->function},
#define LIBRARY_NAME(function) #function
