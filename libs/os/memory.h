// Large blocks straight from the system.
#pragma once

#include "base/error.h"

typedef struct Pages {
    void *start;
    size_t size;
} Pages;

// Zeroed, page-aligned memory that costs nothing until it is touched. `purpose` names it in the error.
bool pages_reserve(Pages *pages, size_t size, const char *purpose, Error *error);

// Harmless on a zeroed or already released Pages.
void pages_release(Pages *pages);

// Gives back the whole pages within a range of our own memory, whose contents no longer matter.
void pages_discard(void *start, size_t size);
