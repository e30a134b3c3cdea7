// Log files, in lc0's line format. The program has one, and each engine of the library has its own. Safe to
// call from any thread.
#pragma once

#include "base/error.h"

typedef struct Log Log;

// A log with no file yet. NULL if memory has run out.
Log *log_create(void);
void log_free(Log *log);

// The log that the functions below act on, for the calling thread. NULL is the program's.
void log_use(Log *log);
Log *log_in_use(void);

// Appends to `path` from now on, starting with the last 200 lines logged while no file was open.
// "<stderr>" is standard error, and "" closes the log. On failure the present log stays.
bool log_open(const char *path, Error *error);

void log_write(const char *source_file, int source_line, const char *mark, const char *text);

#define LOG(mark, text) log_write(__FILE__, __LINE__, mark, text)
