#include "os/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "os/paths.h"

enum { BACKLOG_LINES = 200, BACKLOG_LINE_SIZE = 1024 };

struct Log {
    FILE *destination;
    int64_t backlog_count;
    char backlog[BACKLOG_LINES][BACKLOG_LINE_SIZE];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; // Guards all logs, since two may share a file.
static Log program_log;
static _Thread_local Log *thread_log;

static void close_file(const Log *log) {
    if (log->destination && log->destination != stderr)
        fclose(log->destination);
}

Log *log_create(void) {
    return calloc(1, sizeof(Log));
}

void log_free(Log *log) {
    if (log)
        close_file(log);
    free(log);
}

void log_use(Log *log) {
    thread_log = log;
}

Log *log_in_use(void) {
    return thread_log;
}

bool log_open(const char *path, Error *error) {
    FILE *opened = NULL;
    if (*path) {
        opened = strcmp(path, "<stderr>") == 0 ? stderr : fopen(path, "a");
        if (!opened)
            return FAIL(error, "cannot write the log file %s: %s", path, strerror(errno));
    }
    Log *log = thread_log ? thread_log : &program_log;
    pthread_mutex_lock(&mutex);
    close_file(log);
    log->destination = opened;
    if (log->destination) {
        for (int64_t i = MAX(log->backlog_count - BACKLOG_LINES, 0); i < log->backlog_count; i++)
            fprintf(log->destination, "%s\n", log->backlog[i % BACKLOG_LINES]);
        fflush(log->destination);
        log->backlog_count = 0;
    }
    pthread_mutex_unlock(&mutex);
    return true;
}

void log_write(const char *source_file, int source_line, const char *mark, const char *text) {
    struct timespec now;
    struct tm local;
    char date[32];
    char head[160];
    Log *log = thread_log ? thread_log : &program_log;
    pthread_mutex_lock(&mutex);
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%m%d %H:%M:%S", localtime_r(&now.tv_sec, &local));
    snprintf(head, sizeof head, "%s.%06ld %lu %s:%d] %s", date, now.tv_nsec / 1000,
             (unsigned long)pthread_self(), path_name(source_file), source_line, mark);
    if (log->destination) {
        fprintf(log->destination, "%s%s\n", head, text);
        fflush(log->destination);
    } else {
        snprintf(log->backlog[log->backlog_count++ % BACKLOG_LINES], BACKLOG_LINE_SIZE, "%s%s", head, text);
    }
    pthread_mutex_unlock(&mutex);
}
