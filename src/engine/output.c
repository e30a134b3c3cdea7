#include "engine/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "os/log.h"

static int open_blocks; // Guarded by stdout's own lock, which is recursive.

void output_begin_block(void) {
    flockfile(stdout);
    open_blocks++;
}

void output_end_block(void) {
    if (--open_blocks == 0)
        fflush(stdout);
    funlockfile(stdout);
}

void output_line(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    // A file's name may hold a line break, and what follows it must not be read as a command.
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    output_begin_block();
    puts(line);
    LOG("<< ", line);
    output_end_block();
}

static void emit_notice(void *context, const char *text) {
    (void)context;
    output_line("info string %s", text);
}

static void emit_error(void *context, const char *text) {
    (void)context;
    output_line("info string ERROR: %s", text);
}

const Notifier OUTPUT_NOTICES = {emit_notice, NULL};
const Notifier OUTPUT_ERRORS = {emit_error, NULL};
