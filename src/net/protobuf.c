#include "net/protobuf.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// A length of up to 35 bits fits this many bytes. Parsers accept one that takes more bytes than it needs.
enum { PADDED_LENGTH_SIZE = 5 };

enum { ALLOCATION_OVERHEAD = 32 };

static bool take(Span *rest, uint64_t size, Span *taken) {
    if (size > rest->size)
        return false;
    *taken = (Span){rest->data, (size_t)size};
    *rest = (Span){rest->data + size, rest->size - (size_t)size};
    return true;
}

static bool read_varint(Span *rest, uint64_t *value) {
    Span byte;
    *value = 0;
    for (int shift = 0; shift < 64 && take(rest, 1, &byte); shift += 7) {
        *value |= (uint64_t)(*byte.data & 0x7f) << shift;
        if (*byte.data < 0x80)
            return true;
    }
    return false;
}

static size_t write_varint(uint8_t *out, uint64_t value, size_t least_size) {
    size_t size = 0;
    for (; value >= 0x80 || size + 1 < least_size; value >>= 7)
        out[size++] = (uint8_t)(value | 0x80);
    out[size] = (uint8_t)value;
    return size + 1;
}

// The field's number and `has_length` are set even if its payload is cut short.
static bool read_field(Span *rest, ProtoField *field) {
    uint64_t key = 0;
    *field = (ProtoField){0};
    if (!read_varint(rest, &key) || key > UINT32_MAX || key >> 3 == 0)
        return false;
    field->number = (uint32_t)(key >> 3);
    switch (key & 7) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return read_varint(rest, &field->value);
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        return take(rest, 8, &field->payload);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        return take(rest, 4, &field->payload);
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        field->has_length = true;
        return read_varint(rest, &field->value) && take(rest, field->value, &field->payload);
    default:
        return false;
    }
}

static size_t write_header(uint8_t *header, uint32_t number, size_t size, size_t least_length_size) {
    const size_t key_size =
        write_varint(header, (uint64_t)number << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, 1);
    return key_size + write_varint(header + key_size, size, least_length_size);
}

size_t proto_write_header(uint8_t header[PROTO_HEADER_SIZE], uint32_t number, size_t size) {
    return write_header(header, number, size, 1);
}

bool proto_starts_field(Span start, uint32_t number) {
    for (bool is_whole = true; is_whole;) {
        ProtoField field;
        is_whole = read_field(&start, &field);
        if (field.number == number && field.has_length)
            return true;
    }
    return false;
}

typedef struct Filtering {
    ProtoFilter *filter;
    void *context;
    Buffer *copy;
    Error *error;
} Filtering;

static bool copy_fields(const Filtering *job, const ProtobufCMessageDescriptor *message, Span rest,
                        int depth);

// The copy's length is known only afterwards, so it is written into room of a fixed size.
static bool copy_nested(const Filtering *job, const ProtobufCMessageDescriptor *message, ProtoField field,
                        int depth) {
    uint8_t header[PROTO_HEADER_SIZE];
    const size_t header_size = write_header(header, field.number, 0, PADDED_LENGTH_SIZE);
    const size_t start = job->copy->size;
    if (!buffer_append(job->copy, header, header_size, job->error) ||
        !copy_fields(job, message, field.payload, depth))
        return false;
    write_header(header, field.number, job->copy->size - start - header_size, PADDED_LENGTH_SIZE);
    memcpy(job->copy->data + start, header, header_size);
    return true;
}

static bool copy_fields(const Filtering *job, const ProtobufCMessageDescriptor *message, Span rest,
                        int depth) {
    while (rest.size) {
        const uint8_t *start = rest.data;
        ProtoField field;
        if (!read_field(&rest, &field))
            return proto_fail(PROTO_DAMAGED, job->error);
        const ProtoVerdict verdict = job->filter(job->context, message, field, depth, job->error);
        if (verdict == PROTO_REFUSE)
            return false;
        if (verdict == PROTO_DROP)
            continue;
        const ProtobufCFieldDescriptor *known =
            protobuf_c_message_descriptor_get_field(message, field.number);
        bool is_copied;
        if (known && known->type == PROTOBUF_C_TYPE_MESSAGE && field.has_length)
            is_copied = copy_nested(job, known->descriptor, field, depth + 1);
        else
            is_copied = buffer_append(job->copy, start, (size_t)(rest.data - start), job->error);
        if (!is_copied)
            return false;
    }
    return true;
}

bool proto_filter(const ProtobufCMessageDescriptor *message, Span bytes, ProtoFilter *filter, void *context,
                  Buffer *copy, Error *error) {
    return copy_fields(&(Filtering){filter, context, copy, error}, message, bytes, 0);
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

void *proto_unpack(const ProtobufCMessageDescriptor *message, Span bytes, size_t extra_bytes,
                   ProtoFailure *failure) {
    int64_t bytes_left = (int64_t)(bytes.size + extra_bytes);
    ProtobufCAllocator allocator = {allocate_within, release, &bytes_left};
    errno = 0;
    ProtobufCMessage *unpacked = protobuf_c_message_unpack(message, &allocator, bytes.size, bytes.data);
    *failure = PROTO_DAMAGED;
    if (bytes_left < 0)
        *failure = PROTO_TOO_MANY_PARTS;
    if (!unpacked && errno == ENOMEM)
        *failure = PROTO_NO_MEMORY;
    return unpacked;
}

bool proto_fail(ProtoFailure failure, Error *error) {
    static const char *const CAUSES[] = {
        [PROTO_DAMAGED] = "the file is cut short or damaged: its protobuf does not parse",
        [PROTO_TOO_MANY_PARTS] = "it has far more layers than any net",
        [PROTO_NO_MEMORY] = "out of memory",
    };
    return FAIL(error, "%s", CAUSES[failure]);
}
