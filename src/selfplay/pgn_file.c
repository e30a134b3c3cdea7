#include "selfplay/pgn_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "os/files.h"

// Far more than other threads and processes can write between a game's trace and its text.
enum { SEARCHED_BYTES = 4 << 20 };

static int64_t size_of(const PgnFile *file) {
    struct stat status;
    return fstat(file->descriptor, &status) == 0 ? status.st_size : 0;
}

// The number of bytes read.
static size_t read_at(const PgnFile *file, int64_t offset, char *bytes, size_t size) {
    FILE *stream = file->is_regular ? fopen(file->path, "rb") : NULL;
    if (!stream)
        return 0;
    const size_t count = fseeko(stream, offset, SEEK_SET) == 0 ? fread(bytes, 1, size, stream) : 0;
    fclose(stream);
    return count;
}

// Makes sure that the file ends with a blank line. A power cut can leave part of a game there, and the user's
// own file may end in any way.
static bool set_apart(const PgnFile *file, Notifier notices, Error *error) {
    char end[5] = "";
    const size_t count = read_at(file, MAX(size_of(file) - 4, 0), end, 4);
    if (count < 4 || strcmp(end + 2, "\n\n") == 0 || strcmp(end, "\r\n\r\n") == 0)
        return true;
    notify(notices, "%s does not end with a blank line, so its last game may be cut short; adding one",
           file->path);
    return pgn_file_append(file, "\n\n", error);
}

bool pgn_file_open(PgnFile *file, const char *path, Notifier notices, Error *error) {
    struct stat status;
    const int descriptor = file_open_to_append(path, error);
    if (descriptor < 0)
        return false;
    *file = (PgnFile){path, descriptor, fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)};
    return set_apart(file, notices, error);
}

void pgn_file_close(PgnFile *file) {
    if (file->path)
        close(file->descriptor);
    file->path = NULL;
}

static uint32_t checksum_of(const char *text, size_t size) {
    return (uint32_t)crc32_z(0, (const Bytef *)text, size);
}

PgnTrace pgn_file_trace(const PgnFile *file, const char *text) {
    return (PgnTrace){size_of(file), (uint32_t)strlen(text), checksum_of(text, strlen(text))};
}

bool pgn_file_append(const PgnFile *file, const char *text, Error *error) {
    return file_append(file->descriptor, text, strlen(text), file->path, error);
}

bool pgn_file_sync(const PgnFile *file, Error *error) {
    return !file->is_regular || system_sync_file(file->descriptor) ||
           FAIL(error, "cannot write %s: %s", file->path, strerror(errno));
}

bool pgn_file_holds(const PgnFile *file, PgnTrace trace) {
    static const char START[] = "[Event ";
    char *bytes = trace.size >= sizeof START ? malloc(SEARCHED_BYTES) : NULL;
    const size_t count = bytes ? read_at(file, trace.offset, bytes, SEARCHED_BYTES) : 0;
    bool is_found = false;
    for (size_t at = 0; bytes && at + trace.size <= count && !is_found; at++)
        is_found = memcmp(bytes + at, START, strlen(START)) == 0 &&
                   checksum_of(bytes + at, trace.size) == trace.checksum;
    free(bytes);
    return is_found;
}
