#include "os/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "os/paths.h"

enum { BACKLOG_LINES = 200, BACKLOG_LINE_SIZE = 1024 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static FILE *destination;
static char backlog[BACKLOG_LINES][BACKLOG_LINE_SIZE];
static int64_t backlog_count;

bool log_open(const char *path, Error *error) {
    FILE *opened = NULL;
    if (*path) {
        opened = strcmp(path, "<stderr>") == 0 ? stderr : fopen(path, "a");
        if (!opened)
            return FAIL(error, "cannot write the log file %s: %s", path, strerror(errno));
    }
    pthread_mutex_lock(&mutex);
    if (destination && destination != stderr)
        fclose(destination);
    destination = opened;
    if (destination) {
        for (int64_t i = MAX(backlog_count - BACKLOG_LINES, 0); i < backlog_count; i++)
            fprintf(destination, "%s\n", backlog[i % BACKLOG_LINES]);
        fflush(destination);
        backlog_count = 0;
    }
    pthread_mutex_unlock(&mutex);
    return true;
}

void log_write(const char *source_file, int source_line, const char *mark, const char *text) {
    struct timespec now;
    struct tm local;
    char date[32];
    char head[160];
    pthread_mutex_lock(&mutex);
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%m%d %H:%M:%S", localtime_r(&now.tv_sec, &local));
    snprintf(head, sizeof head, "%s.%06ld %lu %s:%d] %s", date, now.tv_nsec / 1000,
             (unsigned long)pthread_self(), path_name(source_file), source_line, mark);
    if (destination) {
        fprintf(destination, "%s%s\n", head, text);
        fflush(destination);
    } else {
        snprintf(backlog[backlog_count++ % BACKLOG_LINES], BACKLOG_LINE_SIZE, "%s%s", head, text);
    }
    pthread_mutex_unlock(&mutex);
}
