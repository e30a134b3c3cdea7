// Finds a net when the user names none.
#pragma once

#include "os/paths.h"

// The net appended to the executable, if any. Otherwise the newest net in the first of these that has one,
// each pooled with its networks/: the executable's folder, then leeward/ and lc0/ in each XDG data folder.
// A bare ONNX model is taken only if no folder has a weight file, so that converting a net changes nothing.
bool net_discover(char path[PATH_SIZE]);

bool net_find_embedded(char path[PATH_SIZE]);

// Where to put a net so that it is found: among the user's data, or without that beside the program.
bool net_user_folder(char path[PATH_SIZE]);
