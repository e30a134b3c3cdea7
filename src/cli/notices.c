#include <stdio.h>

#include "cli/modes.h"
#include "os/log.h"

static void emit_notice(void *context, const char *text) {
    (void)context;
    fprintf(stderr, "%s\n", text);
    LOG("", text);
}

const Notifier STDERR_NOTICES = {emit_notice, NULL};

static void print_indented(void *context, const char *text) {
    (void)context;
    printf("  %s\n", text);
    fflush(stdout); // The next step may take minutes.
}

const Notifier INDENTED_LINES = {print_indented, NULL};
