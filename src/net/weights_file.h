// From a file on disk to its protobuf message. Files are known by content, never by name.
#pragma once

#include "base/error.h"
#include "weights.pb-c.h"

// Reads a gzip or plain file, the net that is appended to an executable, or BUILT_IN_NET. Free the result
// with pb__net__free_unpacked(). The hash is of the inflated bytes.
Pb__Net *weights_file_read(const char *path, uint64_t *hash, Error *error);

// Whether the file starts as a net does. It reads a few bytes only.
bool weights_file_has_magic(const char *path);
