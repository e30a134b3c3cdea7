// Guards around protobuf-c, which copies every field that it parses, and recurses and allocates without
// limit.
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/buffer.h"

// A part of someone else's bytes.
typedef struct Span {
    const uint8_t *data;
    size_t size;
} Span;

typedef struct ProtoField {
    uint32_t number;
    bool has_length; // As messages, strings and bytes have.
    uint64_t value;  // Of a varint.
    Span payload;    // What follows the length.
} ProtoField;

enum { PROTO_HEADER_SIZE = 16 };

// Writes the key and the length that precede a field of `size` bytes. Returns how many bytes they take.
size_t proto_write_header(uint8_t header[PROTO_HEADER_SIZE], uint32_t number, size_t size);

// Whether a field of that number, with a length, begins within `start`. The message may go on beyond it.
bool proto_starts_field(Span start, uint32_t number);

typedef enum { PROTO_KEEP, PROTO_DROP, PROTO_REFUSE } ProtoVerdict;

// Judges a field of a `message` that lies `depth` messages deep. It sets the error if it refuses.
typedef ProtoVerdict ProtoFilter(void *context, const ProtobufCMessageDescriptor *message, ProtoField field,
                                 int depth, Error *error);

// Appends the message to `copy`, without the fields that the filter drops at any depth. So a message can be
// parsed without a second copy of its bulk. For a schema that contains itself, the filter must limit the
// depth.
bool proto_filter(const ProtobufCMessageDescriptor *message, Span bytes, ProtoFilter *filter, void *context,
                  Buffer *copy, Error *error);

typedef enum { PROTO_DAMAGED, PROTO_TOO_MANY_PARTS, PROTO_NO_MEMORY } ProtoFailure;

// Two bytes of a file can ask for a struct of hundreds, so this allocates at most `extra_bytes` more than the
// size of `bytes`. Free the result with protobuf_c_message_free_unpacked(message, NULL).
void *proto_unpack(const ProtobufCMessageDescriptor *message, Span bytes, size_t extra_bytes,
                   ProtoFailure *failure);

// Sets the error, and returns false.
bool proto_fail(ProtoFailure failure, Error *error);
