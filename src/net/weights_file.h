// From a file on disk to what it holds: lc0's message, an ONNX model, or both. Files are known by their
// content, never by their name.
#pragma once

#include "base/error.h"
#include "weights.pb-c.h"

enum { WEIGHTS_MAGIC = 0x1c0 };

typedef struct WeightsFile {
    Pb__Net *message; // NULL for a bare ONNX model. Its onnx_model lacks the model's bytes.
    uint8_t *model; // A serialized ONNX model, as yet unchecked, or NULL. Whoever takes it sets this to NULL.
    size_t model_size;
    uint64_t hash; // Of the inflated bytes.
} WeightsFile;

// Reads a gzip or plain file, the net that is appended to an executable, or BUILT_IN_NET.
// Call weights_file_free() even after a failure.
bool weights_file_read(const char *path, WeightsFile *file, Error *error);
void weights_file_free(WeightsFile *file);

// Writes the message with gzip. The file appears whole, or stays as it was.
bool weights_file_write(const char *path, const Pb__Net *message, Error *error);

typedef enum { FILE_KIND_OTHER, FILE_KIND_LC0, FILE_KIND_BARE_ONNX } FileKind;

// What the file starts like. It reads a few bytes only.
FileKind weights_file_kind(const char *path);
