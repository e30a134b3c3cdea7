#include "net/weights_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/random.h"
#include "base/text.h"
#include "net/built_in.h"

// The largest nets in use inflate to 400 MB.
enum { MAX_INFLATED_BYTES = 1 << 30, FIRST_READ_BYTES = 1 << 16 };

// Weights hardly compress at all.
enum { MAX_RATIO = 50, SMALL_BYTES = 64 << 20 };

enum { MAX_STRUCTURE_BYTES = 16 << 20, ALLOCATION_OVERHEAD = 32 };

enum { MAGIC = 0x1c0 };
static const uint8_t MAGIC_FIELD[] = {0x0d, MAGIC & 0xff, MAGIC >> 8, 0, 0};

typedef struct Source {
    gzFile stream;
    size_t plain_size; // Where an uncompressed net ends, if not at the end of the file.
} Source;

typedef struct Bytes {
    uint8_t *data;
    size_t size;
} Bytes;

// An embedded net is followed by its length and "Lc0!".
static size_t seek_to_net(int descriptor) {
    uint8_t trailer[8];
    const off_t end = lseek(descriptor, -(off_t)sizeof trailer, SEEK_END);
    if (end > 0 && read(descriptor, trailer, sizeof trailer) == sizeof trailer &&
        memcmp(trailer + 4, "Lc0!", 4) == 0) {
        uint32_t length = 0;
        memcpy(&length, trailer, sizeof length);
        if (lseek(descriptor, end - length, SEEK_SET) >= 0)
            return length;
    }
    lseek(descriptor, 0, SEEK_SET);
    return SIZE_MAX;
}

static bool open_source(const char *path, Source *source, Error *error) {
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return FAIL(error, "%s", strerror(errno));
    source->plain_size = seek_to_net(descriptor);
    source->stream = gzdopen(descriptor, "rb");
    if (source->stream)
        return true;
    close(descriptor);
    return FAIL(error, "out of memory");
}

// Reads until `bytes` holds `capacity` of them or the data ends.
static bool read_up_to(gzFile stream, Bytes *bytes, size_t capacity, Error *error) {
    uint8_t *data = realloc(bytes->data, capacity);
    if (!data)
        return FAIL(error, "out of memory after %zu MB", bytes->size >> 20);
    bytes->data = data;
    bytes->size += gzfread(data + bytes->size, 1, capacity - bytes->size, stream);
    int code = Z_OK;
    gzerror(stream, &code);
    if (code == Z_ERRNO)
        return FAIL(error, "%s", strerror(errno));
    if (code == Z_BUF_ERROR)
        return FAIL(error, "the file is cut short, as an unfinished download is");
    return code == Z_OK || FAIL(error, "its gzip data is damaged (%s)", zError(code));
}

// Names the files that people mistake for nets. Fields may come in any order, so a file that does not start
// with the magic number is left to the parser.
static bool check_start(Bytes bytes, Error *error) {
    Text text = {(const char *)bytes.data, (int)MIN(bytes.size, 256)};
    if (!bytes.size)
        return FAIL(error, "the file is empty");
    if (text_strip_prefix(&text, "1\n") || text_strip_prefix(&text, "2\n") ||
        text_strip_prefix(&text, "2\r\n"))
        return FAIL(error, "it is in the text format of 2018; use a .pb.gz net");
    if (text_contains_any_case(text, text_of("<html")) || text_contains_any_case(text, text_of("<!doctype")))
        return FAIL(error, "it is a web page, not a net; download the file itself");
    if (text_strip_prefix(&text, "PK\3\4"))
        return FAIL(error, "it is a zip archive; unpack the net from it");
    if (text_strip_prefix(&text, "\b")) // Field 1 as a varint: ONNX's ir_version.
        return FAIL(error, "it looks like an ONNX model, which Leeward does not run; use the .pb.gz net");
    return true;
}

static bool read_all(Source source, Bytes *bytes, Error *error) {
    size_t capacity = FIRST_READ_BYTES;
    if (!read_up_to(source.stream, bytes, capacity, error) || !check_start(*bytes, error))
        return false;
    while (bytes->size == capacity) {
        if (capacity > MAX_INFLATED_BYTES)
            return FAIL(error, "it is larger than the limit of %d MB when inflated",
                        MAX_INFLATED_BYTES >> 20);
        if (capacity >= SMALL_BYTES && capacity / MAX_RATIO > (size_t)gzoffset(source.stream))
            return FAIL(error, "it inflates to more than %d times its size, as no net does", MAX_RATIO);
        capacity = MIN(2 * capacity, (size_t)MAX_INFLATED_BYTES + 1);
        if (!read_up_to(source.stream, bytes, capacity, error))
            return false;
    }
    if (gzdirect(source.stream))
        bytes->size = MIN(bytes->size, source.plain_size);
    return true;
}

static bool starts_with_magic(const uint8_t *data, size_t size) {
    return size >= sizeof MAGIC_FIELD && memcmp(data, MAGIC_FIELD, sizeof MAGIC_FIELD) == 0;
}

static void *allocate_within(void *bytes_left, size_t size) {
    int64_t *left = bytes_left;
    *left -= (int64_t)size + ALLOCATION_OVERHEAD;
    return *left < 0 ? NULL : malloc(size);
}

static void release(void *bytes_left, void *memory) {
    (void)bytes_left;
    free(memory);
}

// Two bytes of a file can ask for a message of hundreds, so the parser's memory has a limit of its own.
static Pb__Net *parse(const uint8_t *data, size_t size, uint64_t *hash, Error *error) {
    int64_t bytes_left = (int64_t)size + MAX_STRUCTURE_BYTES;
    errno = 0;
    Pb__Net *file = pb__net__unpack(&(ProtobufCAllocator){allocate_within, release, &bytes_left}, size, data);
    const bool lacks_memory = !file && errno == ENOMEM;
    if (file && file->magic == MAGIC) {
        *hash = hash_bytes(0, data, size);
        return file;
    }
    pb__net__free_unpacked(file, NULL);
    error_set(error, "%s",
              lacks_memory     ? "out of memory"
              : bytes_left < 0 ? "it has far more layers than any net"
              : starts_with_magic(data, size)
                  ? "the file is cut short or damaged: its protobuf does not parse"
                  : "it is not an lc0 weight file: the magic number is missing");
    return NULL;
}

Pb__Net *weights_file_read(const char *path, uint64_t *hash, Error *error) {
    if (strcmp(path, BUILT_IN_NET) == 0)
        return parse(BUILT_IN_NET_BYTES, BUILT_IN_NET_SIZE, hash, error);
    Source source;
    if (!open_source(path, &source, error))
        return NULL;
    gzbuffer(source.stream, 1 << 18);
    Bytes bytes = {0};
    Pb__Net *file = read_all(source, &bytes, error) ? parse(bytes.data, bytes.size, hash, error) : NULL;
    gzclose(source.stream);
    free(bytes.data);
    return file;
}

bool weights_file_has_magic(const char *path) {
    Source source;
    Error ignored;
    if (!open_source(path, &source, &ignored))
        return false;
    uint8_t start[sizeof MAGIC_FIELD];
    const size_t size = gzfread(start, 1, sizeof start, source.stream);
    gzclose(source.stream);
    return starts_with_magic(start, size);
}
