#include "engine/output.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "os/log.h"

static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int open_blocks;

void output_begin_block(void) {
    if (open_blocks++ == 0)
        pthread_mutex_lock(&writing);
}

void output_end_block(void) {
    if (--open_blocks > 0)
        return;
    fflush(stdout);
    pthread_mutex_unlock(&writing);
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

// A host may never read standard error, so a failure that repeats with each search must not fill that pipe.
static void emit_failure(void *context, const char *text) {
    static char last[2048];
    output_begin_block();
    emit_error(context, text);
    if (strcmp(text, last) != 0)
        fprintf(stderr, "error: %s\n", text);
    snprintf(last, sizeof last, "%s", text);
    output_end_block();
}

const Notifier OUTPUT_FAILURES = {emit_failure, NULL};
const Notifier OUTPUT_NOTICES = {emit_notice, NULL};
const Notifier OUTPUT_ERRORS = {emit_error, NULL};
