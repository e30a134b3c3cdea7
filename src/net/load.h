// From a file to a net. Files are known by their content, never by their name.
#pragma once

#include "net/net.h"

// Reads an lc0 weight file or a bare ONNX model. The error names the path and the cause.
Net *net_load(const char *path, HeadChoice heads, Error *error);

// net_load() for a file whose path would mean nothing to the user: the error names only the cause.
Net *net_load_unnamed(const char *path, HeadChoice heads, Error *error);
