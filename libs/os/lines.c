#include "os/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "os/system.h"

struct LineReader {
    int descriptor;
    int failure; // An errno that is yet to be reported.
    bool ended, after_carriage_return;
    bool is_in_long_line; // It has been refused, and the rest of it is yet to be skipped.
    int64_t number;
    int next, filled; // In `block`.
    char block[1 << 16];
    char line[MAX_LINE_LENGTH + 1];
};

LineReader *line_reader_open(const char *path, Error *error) {
    LineReader *reader = calloc(1, sizeof *reader);
    if (reader)
        reader->descriptor = path ? open(path, O_RDONLY | OPEN_BINARY) : STDIN_FILENO;
    if (reader && reader->descriptor >= 0)
        return reader;
    error_set(error, "%s: %s", path ? path : "standard input", strerror(errno));
    free(reader);
    return NULL;
}

void line_reader_close(LineReader *reader) {
    if (reader && reader->descriptor != STDIN_FILENO)
        close(reader->descriptor);
    free(reader);
}

static int next_byte(LineReader *reader) {
    while (reader->next == reader->filled) {
        reader->ended = reader->ended || (reader->descriptor == STDIN_FILENO && !system_await_host());
        if (reader->ended)
            return EOF;
        const ssize_t got = read(reader->descriptor, reader->block, sizeof reader->block);
        const bool has_failed = got < 0 && errno != EINTR;
        reader->failure = has_failed ? errno : 0;
        reader->ended = got == 0 || reader->failure;
        reader->next = 0;
        reader->filled = (int)MAX(got, 0);
    }
    return (unsigned char)reader->block[reader->next++];
}

// Returns the length of what it has read: up to the end of the line, or one byte past the limit.
static int read_piece(LineReader *reader) {
    int length = 0;
    int byte = next_byte(reader);
    if (byte == '\n' && reader->after_carriage_return)
        byte = next_byte(reader);
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte(reader)) {
        reader->line[length++] = (char)byte;
        if (length > MAX_LINE_LENGTH)
            break;
    }
    reader->after_carriage_return = byte == '\r';
    reader->is_in_long_line = length > MAX_LINE_LENGTH;
    return length;
}

// A line that is too long is refused before its end, which may never come.
static int read_raw_line(LineReader *reader) {
    while (reader->is_in_long_line)
        read_piece(reader);
    reader->number++;
    return read_piece(reader);
}

LineStatus line_reader_next(LineReader *reader, const char **line, Error *error) {
    while (!reader->ended) {
        Text text = {reader->line, read_raw_line(reader)};
        if (reader->failure) {
            error_set(error, "%s", strerror(reader->failure));
            return LINE_BAD;
        }
        if (text.length > MAX_LINE_LENGTH) {
            error_set(error, "the line is longer than %d bytes", MAX_LINE_LENGTH);
            return LINE_BAD;
        }
        if (memchr(text.start, '\0', (size_t)text.length)) {
            error_set(error, "the line holds NUL bytes; if the text is UTF-16, save it as UTF-8");
            return LINE_BAD;
        }
        text_strip_prefix(&text, "\xef\xbb\xbf");
        text = text_trim(text);
        if (text.length) {
            reader->line[text.start + text.length - reader->line] = '\0';
            *line = text.start;
            return LINE_READ;
        }
    }
    return LINE_END;
}

int64_t line_reader_number(const LineReader *reader) {
    return reader->number;
}

bool line_reader_is_idle(const LineReader *reader) {
    for (int i = reader->next; i < reader->filled; i++)
        if (!isspace((unsigned char)reader->block[i]))
            return false;
    return !system_has_input(reader->descriptor);
}
