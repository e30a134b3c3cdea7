// Lines to the host. Any thread may write, and every line is flushed and logged.
#pragma once

#include "base/error.h"

void output_line(const char *format, ...) PRINTF_LIKE(1);

// The lines between these two stay together, and are flushed once.
void output_begin_block(void);
void output_end_block(void);

// "info string ..." and "info string ERROR: ...".
extern const Notifier OUTPUT_NOTICES, OUTPUT_ERRORS;

// For an error that stops all play or loses work. It goes to standard error too, which is all that some hosts
// show.
extern const Notifier OUTPUT_FAILURES;
