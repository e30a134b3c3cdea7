// What leela2onnx and onnx2leela share.
#pragma once

#include "options/settings.h"

// Fails unless both files are named, and writing the output can destroy neither the input nor a device.
// `target` is the file to replace: the output, or what it links to.
bool convert_check_paths(const ConvertSettings *settings, char target[PATH_SIZE], Error *error);
