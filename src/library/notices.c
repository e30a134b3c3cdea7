#include "library/notices.h"

#include <stdio.h>

static void add(void *context, const char *text) {
    Notices *notices = context;
    LOG("", text);
    spin_lock(&notices->lock);
    snprintf(notices->ring[notices->added++ % KEPT_NOTICES], NOTICE_SIZE, "%s", text);
    notices->taken = MAX(notices->taken, notices->added - KEPT_NOTICES);
    spin_unlock(&notices->lock);
}

Notifier notices_notifier(Notices *notices) {
    return (Notifier){add, notices};
}

bool notices_take(Notices *notices, char *text, size_t size) {
    spin_lock(&notices->lock);
    const bool has_one = notices->taken < notices->added;
    if (has_one)
        snprintf(text, size, "%s", notices->ring[notices->taken++ % KEPT_NOTICES]);
    spin_unlock(&notices->lock);
    return has_one;
}
