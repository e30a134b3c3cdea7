#include "os/text_source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "os/system.h"

enum { BLOCK_SIZE = 1 << 16, LONGEST_CHARACTER = 4 };

struct TextSource {
    gzFile file; // NULL for bytes in memory.
    const char *bytes;
    int64_t size, consumed; // Of the file as it is stored. The size is 0 if it is unknown.
    int64_t produced;
    bool has_ended;
    size_t held; // The bytes at the block's start that may be the first part of a character.
    unsigned char block[BLOCK_SIZE];
};

TextSource *text_source_of_bytes(const char *bytes, size_t size, Error *error) {
    TextSource *source = calloc(1, sizeof *source);
    if (!source) {
        error_set(error, "out of memory");
        return NULL;
    }
    source->bytes = bytes;
    source->size = (int64_t)size;
    return source;
}

TextSource *text_source_open(const char *path, Error *error) {
    TextSource *source = text_source_of_bytes(NULL, 0, error);
    if (!source)
        return NULL;
    const int descriptor = path ? open(path, O_RDONLY | OPEN_BINARY) : dup(STDIN_FILENO);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        source->size = status.st_size;
    source->file = descriptor >= 0 ? gzdopen(descriptor, "rb") : NULL;
    if (source->file)
        return source;
    error_set(error, "%s", strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    free(source);
    return NULL;
}

void text_source_close(TextSource *source) {
    if (source && source->file)
        gzclose(source->file);
    free(source);
}

// The length of the UTF-8 character at the start of the bytes, or 0 if there is none.
static int character_length(const unsigned char *bytes, size_t size) {
    if (bytes[0] < 0x80)
        return 1;
    const int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size < (size_t)length)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

static bool append_windows_1252(Buffer *text, unsigned char byte, Error *error) {
    // From 0x80 to 0x9f, where it differs from Latin-1. Five of these bytes stand for nothing.
    static const char *const SIGNS[32] = {"€", NULL, "‚",  "ƒ", "„",  "…",  "†", "‡",  "ˆ", "‰", "Š",
                                          "‹", "Œ",  NULL, "Ž", NULL, NULL, "‘", "’",  "“", "”", "•",
                                          "–", "—",  "˜",  "™", "š",  "›",  "œ", NULL, "ž", "Ÿ"};
    const char latin[] = {(char)(0xc0 | byte >> 6), (char)(0x80 | (byte & 0x3f)), '\0'};
    const char *sign = byte < 0xa0 && SIGNS[byte - 0x80] ? SIGNS[byte - 0x80] : latin;
    return buffer_append(text, sign, strlen(sign), error);
}

static bool convert(TextSource *source, size_t size, Buffer *text, Error *error) {
    const unsigned char *block = source->block;
    const size_t end = source->has_ended ? size : size - (LONGEST_CHARACTER - 1);
    size_t at = 0;
    while (at < end) {
        const size_t start = at;
        for (int length; at < end && (length = character_length(block + at, size - at));)
            at += (size_t)length;
        if (!buffer_append(text, block + start, at - start, error) ||
            (at < end && !append_windows_1252(text, block[at++], error)))
            return false;
    }
    source->held = size - at;
    memmove(source->block, block + at, source->held);
    return true;
}

bool text_source_read(TextSource *source, Buffer *text, Error *error) {
    unsigned char *room = source->block + source->held;
    const size_t wanted = BLOCK_SIZE - source->held;
    size_t count = 0;
    if (source->file) {
        int code = Z_OK;
        count = gzfread(room, 1, wanted, source->file);
        gzerror(source->file, &code);
        if (code != Z_OK)
            return FAIL(error, "%s",
                        code == Z_ERRNO ? strerror(errno) : "its gzip data is cut short or damaged");
        source->consumed = source->size ? gzoffset(source->file) : 0;
    } else if (source->consumed < source->size) {
        count = MIN(wanted, (size_t)(source->size - source->consumed));
        memcpy(room, source->bytes + source->consumed, count);
        source->consumed += (int64_t)count;
    }
    if (memchr(room, 0, count))
        return FAIL(error, "it is not text, or is in UTF-16; save it as UTF-8");
    source->has_ended = count < wanted;
    const size_t size_before = text->size;
    const bool ok = convert(source, source->held + count, text, error);
    source->produced += (int64_t)(text->size - size_before);
    return ok;
}

bool text_source_has_ended(const TextSource *source) {
    return source->has_ended;
}

double text_source_share(const TextSource *source, int64_t offset) {
    if (!source->size || !source->produced)
        return 0;
    const double share =
        (double)offset / (double)source->produced * (double)source->consumed / (double)source->size;
    return CLAMP(share, 0, 1);
}
