#include "os/c_locale.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

void c_locale_enter(SavedLocale *saved) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    saved->handle = plain ? uselocale(plain) : NULL;
}

void c_locale_leave(const SavedLocale *saved) {
    if (saved->handle)
        freelocale(uselocale(saved->handle));
}
