// The "C" locale for one thread. A program around the library may have chosen one in which 0.5 is written
// 0,5, or in which I is not the capital of i.
#pragma once

// The locale that a thread had before.
typedef struct SavedLocale {
    void *handle;   // On Linux and macOS.
    int mode;       // On Windows, whether the thread had a locale of its own,
    char name[512]; // and which.
} SavedLocale;

void c_locale_enter(SavedLocale *saved);
void c_locale_leave(const SavedLocale *saved);
