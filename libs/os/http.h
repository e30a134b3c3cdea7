// One download over HTTP or HTTPS, with redirects and the system's proxy and certificates.
#pragma once

#include "base/error.h"

enum { HTTP_OK = 200, HTTP_PARTIAL = 206, HTTP_BAD_RANGE = 416, HTTP_PATIENCE_SECONDS = 60 };

// Receives the answer. If either function fails, the transfer ends.
typedef struct HttpSink {
    // Before the first bytes of the last answer's body. `length` is the body's, or -1.
    bool (*begin)(void *context, int status, int64_t length, Error *error);
    bool (*write)(void *context, const void *data, size_t size, Error *error);
    void *context;
} HttpSink;

// Asks for the bytes from `first` on. The server may send them all instead, and the status then says so.
bool http_get(const char *url, const char *agent, int64_t first, HttpSink sink, Error *error);
