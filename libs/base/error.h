// Bad input makes a function return false or NULL, with the cause in an Error. A bug asserts.
#pragma once

#include "base/common.h"

// The failures that a caller may want to tell apart from the rest.
typedef enum {
    ERROR_OTHER,
    ERROR_UNKNOWN_FLAG,
    ERROR_STOPPED, // Somebody has asked for the work to end.
} ErrorCode;

typedef struct Error {
    char message[1024];
    ErrorCode code;
} Error;

// The code becomes ERROR_OTHER.
void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Puts "<context>: " before the message, and keeps the code.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// For `return FAIL(error, ...)`. A macro, so that static analysis sees that it is false.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

// Gives false, with ERROR_STOPPED. `what` is such as "the search".
static inline bool error_stopped(Error *error, const char *what) {
    error_set(error, "%s was stopped", what);
    error->code = ERROR_STOPPED;
    return false;
}

// Where a layer sends remarks that are not failures. A zeroed one discards them.
typedef struct Notifier {
    void (*emit)(void *context, const char *text);
    void *context;
} Notifier;

void notify(Notifier notifier, const char *format, ...) PRINTF_LIKE(2);
