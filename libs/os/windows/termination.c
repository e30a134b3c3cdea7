#include "os/termination.h"

#include <windows.h>

static SRWLOCK lock = SRWLOCK_INIT; // Guards the two below, and is held while the task runs.
static void (*last_task)(void *context);
static void *last_context;

// The system calls this on a new thread. FALSE passes the event on to the handler that ends the process.
static BOOL WINAPI receive(DWORD event) {
    (void)event;
    AcquireSRWLockExclusive(&lock);
    if (last_task)
        last_task(last_context);
    ReleaseSRWLockExclusive(&lock);
    return FALSE;
}

static void set_task(void (*task)(void *context), void *context) {
    AcquireSRWLockExclusive(&lock);
    last_task = task;
    last_context = context;
    ReleaseSRWLockExclusive(&lock);
}

bool termination_watch(void (*task)(void *context), void *context, Error *error) {
    set_task(task, context);
    return SetConsoleCtrlHandler(receive, TRUE) ||
           FAIL(error, "cannot watch the console (Windows error %lu)", GetLastError());
}

void termination_unwatch(void) {
    set_task(NULL, NULL);
    SetConsoleCtrlHandler(receive, FALSE);
}
