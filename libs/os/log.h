// The process's log file, in lc0's line format. Safe to call from any thread.
#pragma once

#include "base/error.h"

// Appends to `path` from now on, starting with the last 200 lines logged while no file was open.
// "<stderr>" is standard error, and "" closes the log. On failure the present log stays.
bool log_open(const char *path, Error *error);

void log_write(const char *source_file, int source_line, const char *mark, const char *text);

#define LOG(mark, text) log_write(__FILE__, __LINE__, mark, text)
