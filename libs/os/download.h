// Downloads to a file, going on from what an earlier try left in it.
#pragma once

#include "base/error.h"

typedef struct Download {
    const char *url, *agent;
    const char *path; // For messages.
    int descriptor;   // Open to write.
    int64_t most_bytes;
    bool shows_progress; // As a bar on standard error.

    // download_run() sets the fields below.
    int64_t kept; // Bytes of an earlier try.
    int64_t size, total;
    int status;
    double last_shown;
} Download;

// After a failure the file holds a first part of what the server has, or nothing.
bool download_run(Download *download, Error *error);
