// libcurl is opened at run time, so that a machine without it can still play.
#include "os/http.h"

#include "build_features.h"

#ifdef HAVE_CURL

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <stdio.h>

#include "os/library.h"

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_perform) X(curl_easy_getinfo) X(curl_easy_strerror) \
    X(curl_easy_cleanup)
// clang-format on

typedef struct CurlTransfer {
    CURL_FUNCTIONS(LIBRARY_MEMBER)
    CURL *handle;
    HttpSink sink;
    bool has_begun, is_refused;
    Error *error;
} CurlTransfer;

static bool begin(CurlTransfer *transfer) {
    long status = 0;
    curl_off_t length = -1;
    transfer->curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    transfer->curl_easy_getinfo(transfer->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    transfer->has_begun = true;
    return transfer->sink.begin(transfer->sink.context, (int)status, length, transfer->error);
}

static size_t receive(char *data, size_t one, size_t size, void *context) {
    CurlTransfer *transfer = context;
    transfer->is_refused = !((transfer->has_begun || begin(transfer)) &&
                             transfer->sink.write(transfer->sink.context, data, one * size, transfer->error));
    return transfer->is_refused ? 0 : size;
}

bool http_get(const char *url, const char *agent, int64_t first, HttpSink sink, Error *error) {
    CurlTransfer transfer = {.sink = sink, .error = error};
    CurlTransfer *api = &transfer;
    const LibrarySymbol symbols[] = {CURL_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *file = BY_PLATFORM("libcurl.so.4", "/usr/lib/libcurl.4.dylib", NULL);
    if (!library_load(file, "", symbols, COUNT_OF(symbols), error)) {
        error_prefix(error, "install libcurl (libcurl4)");
        return false;
    }
    CURL *handle = transfer.handle = api->curl_easy_init();
    if (!handle)
        return FAIL(error, "libcurl does not start");
    char range[32];
    char reason[CURL_ERROR_SIZE] = "";
    snprintf(range, sizeof range, "%lld-", (long long)first);
    api->curl_easy_setopt(handle, CURLOPT_URL, url);
    api->curl_easy_setopt(handle, CURLOPT_USERAGENT, agent);
    api->curl_easy_setopt(handle, CURLOPT_RANGE, first ? range : NULL);
    api->curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
    api->curl_easy_setopt(handle, CURLOPT_MAXREDIRS, 10L);
    api->curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)HTTP_PATIENCE_SECONDS);
    api->curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    api->curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)HTTP_PATIENCE_SECONDS);
    api->curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, reason);
    api->curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    api->curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
    const CURLcode code = api->curl_easy_perform(handle);
    if (code != CURLE_OK && !transfer.is_refused)
        error_set(error, "%s", *reason ? reason : api->curl_easy_strerror(code));
    const bool ok = code == CURLE_OK && (transfer.has_begun || begin(&transfer));
    api->curl_easy_cleanup(handle);
    return ok;
}

#else

bool http_get(const char *url, const char *agent, int64_t first, HttpSink sink, Error *error) {
    (void)url, (void)agent, (void)first, (void)sink;
    return FAIL(error, "this build cannot download; install libcurl4-openssl-dev, and build again");
}

#endif
