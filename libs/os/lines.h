// Reads text line by line from a file or a pipe. Unlike stdio, it bounds a line's length and can tell
// whether the next line has already arrived.
#pragma once

#include "base/error.h"

enum { MAX_LINE_LENGTH = 1 << 20 };

typedef struct LineReader LineReader;

typedef enum {
    LINE_READ,
    LINE_BAD, // Too long, not text, or unreadable. Reading may go on.
    LINE_END,
} LineStatus;

// A NULL path means standard input, which also ends when nobody reads standard output any more.
LineReader *line_reader_open(const char *path, Error *error);
void line_reader_close(LineReader *reader);

// The next line that is not blank, without blanks at its ends or a byte-order mark. LF, CRLF and CR all
// end a line. It is valid until the next call.
LineStatus line_reader_next(LineReader *reader, const char **line, Error *error);

// The number of the line last read, from 1.
int64_t line_reader_number(const LineReader *reader);

// Whether the writer has sent nothing more for now, so that line_reader_next() would wait.
bool line_reader_is_idle(const LineReader *reader);
