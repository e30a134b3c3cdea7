#include "os/download.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/files.h"
#include "os/http.h"

static void show_progress(Download *download) {
    static const char BAR[] = "########################################";
    const int width = (int)strlen(BAR);
    const int filled = download->total > 0 ? (int)(width * download->size / download->total) : 0;
    fprintf(stderr, "\r[%-*.*s] %.1f", width, filled, BAR, (double)download->size / 1e6);
    if (download->total > 0)
        fprintf(stderr, " of %.1f", (double)download->total / 1e6);
    fputs(" MB", stderr);
    download->last_shown = clock_ms();
}

static bool start_over(Download *download, Error *error) {
    download->kept = download->size = lseek(download->descriptor, 0, SEEK_SET);
    return ftruncate(download->descriptor, 0) == 0 ||
           FAIL(error, "cannot write %s: %s", download->path, strerror(errno));
}

static bool is_within_limit(const Download *download, int64_t size, Error *error) {
    return size <= download->most_bytes ||
           FAIL(error, "it is larger than the limit of %d MB", (int)(download->most_bytes >> 20));
}

static bool begin(void *context, int status, int64_t length, Error *error) {
    Download *download = context;
    download->status = status;
    if (status != HTTP_OK && status != HTTP_PARTIAL)
        return FAIL(error, "the server answers with status %d", status);
    if ((status == HTTP_OK && !start_over(download, error)) || !is_within_limit(download, length, error))
        return false;
    download->total = length < 0 ? -1 : download->size + length;
    return true;
}

static bool append(void *context, const void *data, size_t size, Error *error) {
    Download *download = context;
    download->size += (int64_t)size;
    if (download->shows_progress && clock_ms() > download->last_shown + 100)
        show_progress(download);
    return is_within_limit(download, download->size, error) &&
           file_write(download->descriptor, data, size, download->path, error);
}

bool download_run(Download *download, Error *error) {
    const HttpSink sink = {begin, append, download};
    download->kept = download->size = lseek(download->descriptor, 0, SEEK_END);
    download->status = 0;
    download->last_shown = 0;
    bool ok = http_get(download->url, download->agent, download->size, sink, error);
    if (download->status == HTTP_BAD_RANGE && download->kept)
        ok = start_over(download, error) && http_get(download->url, download->agent, 0, sink, error);
    if (download->last_shown > 0) {
        show_progress(download);
        fputc('\n', stderr);
    }
    return ok;
}
