// From a file to a net. Files are known by their content, never by their name.
#pragma once

#include "net/net.h"

// Reads an lc0 weight file or a bare ONNX model. The error names the path and the cause.
Net *net_load(const char *path, HeadChoice heads, Error *error);

// Whether the file loads with its default heads. The error names only the cause.
bool net_check(const char *path, Error *error);
