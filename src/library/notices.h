// An engine's latest remarks, kept until its user asks for them. Any thread may add and take.
#pragma once

#include "os/thread.h"

enum { KEPT_NOTICES = 64, NOTICE_SIZE = 2048 };

// A zeroed one is empty.
typedef struct Notices {
    SpinLock lock;
    int64_t added, taken;
    char ring[KEPT_NOTICES][NOTICE_SIZE];
} Notices;

// It logs each remark too.
Notifier notices_notifier(Notices *notices);

// Gives the oldest, cut to fit. False if there is none.
bool notices_take(Notices *notices, char *text, size_t size);
