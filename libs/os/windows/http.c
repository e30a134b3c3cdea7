// WinINet is part of Windows, which has no libcurl.
#include "os/http.h"

#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <wininet.h>

#include "base/text.h"

static bool fail_with_last_error(Error *error) {
    const DWORD code = GetLastError();
    char reason[256] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_HMODULE | FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
                   GetModuleHandleA("wininet.dll"), code, 0, reason, sizeof reason, NULL);
    return FAIL(error, "%.*s (Windows error %lu)", TEXT_ARGS(text_trim(text_of(reason))), code);
}

static int64_t number_in_header(HINTERNET request, DWORD which) {
    char text[32];
    DWORD size = sizeof text;
    return HttpQueryInfoA(request, which, text, &size, NULL) ? strtoll(text, NULL, 10) : -1;
}

static bool receive(HINTERNET request, HttpSink sink, Error *error) {
    int64_t left = number_in_header(request, HTTP_QUERY_CONTENT_LENGTH);
    if (!sink.begin(sink.context, (int)number_in_header(request, HTTP_QUERY_STATUS_CODE), left, error))
        return false;
    char block[1 << 16];
    for (DWORD size = 0;; left -= size) {
        if (!InternetReadFile(request, block, sizeof block, &size))
            return fail_with_last_error(error);
        if (!size)
            return left <= 0 || FAIL(error, "the transfer closed with %lld bytes remaining", (long long)left);
        if (!sink.write(sink.context, block, size, error))
            return false;
    }
}

bool http_get(const char *url, const char *agent, int64_t first, HttpSink sink, Error *error) {
    HINTERNET session = InternetOpenA(agent, INTERNET_OPEN_TYPE_PRECONFIG, NULL, NULL, 0);
    if (!session)
        return fail_with_last_error(error);
    DWORD patience_ms = 1000 * HTTP_PATIENCE_SECONDS;
    InternetSetOptionA(session, INTERNET_OPTION_RECEIVE_TIMEOUT, &patience_ms, sizeof patience_ms);
    char range[64];
    snprintf(range, sizeof range, "Range: bytes=%lld-\r\n", (long long)first);
    HINTERNET request =
        InternetOpenUrlA(session, url, first ? range : NULL, first ? (DWORD)strlen(range) : 0,
                         INTERNET_FLAG_RELOAD | INTERNET_FLAG_NO_CACHE_WRITE | INTERNET_FLAG_NO_UI, 0);
    const bool ok = request ? receive(request, sink, error) : fail_with_last_error(error);
    InternetCloseHandle(request);
    InternetCloseHandle(session);
    return ok;
}
