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
#include "net/onnx/model.h"
#include "net/protobuf.h"
#include "os/files.h"
#include "os/system.h"

// The largest ordinary nets inflate to 400 MB. A file that holds an ONNX model has a higher limit.
enum { MAX_INFLATED_BYTES = 1 << 30, FIRST_READ_BYTES = 1 << 16 };

// Weights hardly compress, so a file that inflates this many times is no net, unless it stays small.
enum { MAX_RATIO = 50, SMALL_BYTES = 64 << 20 };

// What protobuf-c may allocate beyond the file's size.
enum { MAX_STRUCTURE_BYTES = 16 << 20 };

// In the message around a model. Each is copied, and a tiny one grows threefold in the copy.
enum { MAX_WRAPPER_FIELDS = 1000000 };

// Field numbers of Net and of OnnxModel.
enum { NET_ONNX_MODEL = 11, ONNX_MODEL_BYTES = 1 };

static const uint8_t MAGIC_FIELD[] = {0x0d, WEIGHTS_MAGIC & 0xff, WEIGHTS_MAGIC >> 8, 0, 0};

// An ONNX model starts with its IR version: field 1, as a varint. In a weight file that field has four bytes.
enum { IR_VERSION_KEY = 0x08 };

typedef struct Source {
    gzFile stream;
    size_t plain_size; // Of the net as it is stored. 0 if that is unknown, as for a pipe.
} Source;

typedef struct Bytes {
    uint8_t *data;
    size_t size;
} Bytes;

// Returns the size of the net as it is stored. An embedded net is followed by its length and "Lc0!".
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
    return end > 0 ? (size_t)end + sizeof trailer : 0;
}

static bool open_source(const char *path, Source *source, Error *error) {
    const int descriptor = open(path, O_RDONLY | OPEN_BINARY);
    if (descriptor < 0)
        return FAIL(error, "%s", strerror(errno));
    source->plain_size = seek_to_net(descriptor);
    source->stream = gzdopen(descriptor, "rb");
    if (source->stream)
        return true;
    close(descriptor);
    return FAIL(error, "out of memory");
}

// Reads until `bytes` has `capacity` bytes, or the data ends.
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
    return true;
}

static FileKind kind_of(Span start) {
    if (start.size >= sizeof MAGIC_FIELD && memcmp(start.data, MAGIC_FIELD, sizeof MAGIC_FIELD) == 0)
        return FILE_KIND_LC0;
    return start.size && start.data[0] == IR_VERSION_KEY ? FILE_KIND_BARE_ONNX : FILE_KIND_OTHER;
}

static bool read_all(Source source, Bytes *bytes, Error *error) {
    size_t capacity = FIRST_READ_BYTES;
    if (!read_up_to(source.stream, bytes, capacity, error) || !check_start(*bytes, error))
        return false;
    const Span start = {bytes->data, bytes->size};
    const bool has_model = kind_of(start) == FILE_KIND_BARE_ONNX || proto_starts_field(start, NET_ONNX_MODEL);
    const size_t limit = has_model ? MAX_ONNX_FILE_BYTES : MAX_INFLATED_BYTES;
    while (bytes->size == capacity) {
        if (capacity > limit || (gzdirect(source.stream) && source.plain_size > limit))
            return FAIL(error, "it is larger than the limit of %zu MB when inflated", limit >> 20);
        if (capacity >= SMALL_BYTES && capacity / MAX_RATIO > (size_t)gzoffset(source.stream))
            return FAIL(error, "it inflates to more than %d times its size, as no net does", MAX_RATIO);
        capacity = MIN(2 * capacity, limit + 1);
        if (!read_up_to(source.stream, bytes, capacity, error))
            return false;
    }
    if (gzdirect(source.stream) && source.plain_size)
        bytes->size = MIN(bytes->size, source.plain_size);
    return true;
}

static bool parse(Span bytes, WeightsFile *file, Error *error) {
    ProtoFailure failure;
    file->message = proto_unpack(&pb__net__descriptor, bytes, MAX_STRUCTURE_BYTES, &failure);
    if (file->message && file->message->magic == WEIGHTS_MAGIC)
        return true;
    if (failure == PROTO_DAMAGED && kind_of(bytes) != FILE_KIND_LC0)
        return FAIL(error, "it is not an lc0 weight file or an ONNX model: the magic number is missing");
    return proto_fail(failure, error);
}

typedef struct ModelSearch {
    Span model;
    int fields;
} ModelSearch;

// Notes where the model lies, and leaves it out.
static ProtoVerdict drop_model(void *context, const ProtobufCMessageDescriptor *message, ProtoField field,
                               int depth, Error *error) {
    (void)depth;
    ModelSearch *search = context;
    if (++search->fields > MAX_WRAPPER_FIELDS) {
        proto_fail(PROTO_TOO_MANY_PARTS, error);
        return PROTO_REFUSE;
    }
    if (message != &pb__onnx_model__descriptor || field.number != ONNX_MODEL_BYTES || !field.has_length)
        return PROTO_KEEP;
    search->model = field.payload;
    return PROTO_DROP;
}

// Cuts `bytes` down to the model, and gives them to the file. So a model is never in memory twice.
static void keep_only(Span model, Bytes *bytes, WeightsFile *file) {
    memmove(bytes->data, model.data, model.size);
    uint8_t *smaller = realloc(bytes->data, model.size);
    file->model = smaller ? smaller : bytes->data;
    file->model_size = model.size;
    bytes->data = NULL;
}

static bool split(Bytes *bytes, WeightsFile *file, Error *error) {
    const Span whole = {bytes->data, bytes->size};
    file->hash = hash_bytes(0, whole.data, whole.size);
    if (kind_of(whole) == FILE_KIND_BARE_ONNX) {
        keep_only(whole, bytes, file);
        return true;
    }
    if (!proto_starts_field(whole, NET_ONNX_MODEL))
        return parse(whole, file, error);
    ModelSearch search = {0};
    Buffer rest = {0};
    const bool ok = proto_filter(&pb__net__descriptor, whole, drop_model, &search, &rest, error) &&
                    parse((Span){(uint8_t *)rest.data, rest.size}, file, error);
    free(rest.data);
    if (ok && search.model.size)
        keep_only(search.model, bytes, file);
    return ok;
}

bool weights_file_read(const char *path, WeightsFile *file, Error *error) {
    *file = (WeightsFile){0};
    if (strcmp(path, BUILT_IN_NET) == 0) {
        file->hash = hash_bytes(0, BUILT_IN_NET_BYTES, BUILT_IN_NET_SIZE);
        return parse((Span){BUILT_IN_NET_BYTES, BUILT_IN_NET_SIZE}, file, error);
    }
    Source source;
    if (!open_source(path, &source, error))
        return false;
    gzbuffer(source.stream, 1 << 18);
    Bytes bytes = {0};
    const bool ok = read_all(source, &bytes, error) && split(&bytes, file, error);
    gzclose(source.stream);
    free(bytes.data);
    return ok;
}

void weights_file_free(WeightsFile *file) {
    pb__net__free_unpacked(file->message, NULL);
    free(file->model);
    *file = (WeightsFile){0};
}

typedef struct GzipSink {
    ProtobufCBuffer base;
    gzFile stream;
    bool failed;
} GzipSink;

static void append_to_gzip(ProtobufCBuffer *base, size_t size, const uint8_t *data) {
    GzipSink *sink = (GzipSink *)base;
    if (!sink->failed && gzfwrite(data, 1, size, sink->stream) != size)
        sink->failed = true;
}

// Closing a stream closes its descriptor, so the stream gets a copy. On failure errno has the cause.
static bool write_gzip(int descriptor, const Pb__Net *message) {
    const int copy = dup(descriptor);
    GzipSink sink = {{append_to_gzip}, .stream = copy >= 0 ? gzdopen(copy, "wb") : NULL};
    if (!sink.stream) {
        if (copy >= 0)
            close(copy);
        return false;
    }
    pb__net__pack_to_buffer(message, &sink.base);
    return gzclose(sink.stream) == Z_OK && !sink.failed;
}

bool weights_file_write(const char *path, const Pb__Net *message, Error *error) {
    FILE *draft = draft_open(path, error);
    if (!draft)
        return false;
    if (write_gzip(fileno(draft), message))
        return draft_publish(draft, path, error);
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    char name[PATH_SIZE];
    path_of_draft(path, name);
    unlink(name);
    fclose(draft);
    return false;
}

FileKind weights_file_kind(const char *path) {
    Source source;
    Error ignored;
    if (!open_source(path, &source, &ignored))
        return FILE_KIND_OTHER;
    uint8_t start[sizeof MAGIC_FIELD];
    const size_t size = gzfread(start, 1, sizeof start, source.stream);
    gzclose(source.stream);
    return kind_of((Span){start, size});
}
