// Bad input makes a function return false or NULL, with the cause in an Error. A bug asserts.
#pragma once

#include "base/common.h"

typedef struct Error {
    char message[1024];
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Puts "<context>: " before the message.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// For `return FAIL(error, ...)`. A macro, so that static analysis sees that it is false.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

// Where a layer sends remarks that are not failures. A zeroed one discards them.
typedef struct Notifier {
    void (*emit)(void *context, const char *text);
    void *context;
} Notifier;

void notify(Notifier notifier, const char *format, ...) PRINTF_LIKE(2);
