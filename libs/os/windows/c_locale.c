#include "os/c_locale.h"

#include <locale.h>
#include <stdio.h>

// The old msvcrt.dll has no locales for threads, and gives -1. Its one locale is then left alone.
void c_locale_enter(SavedLocale *saved) {
    saved->mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    if (saved->mode < 0)
        return;
    snprintf(saved->name, sizeof saved->name, "%s", setlocale(LC_ALL, NULL));
    setlocale(LC_ALL, "C");
}

void c_locale_leave(const SavedLocale *saved) {
    if (saved->mode < 0)
        return;
    setlocale(LC_ALL, saved->name);
    _configthreadlocale(saved->mode);
}
