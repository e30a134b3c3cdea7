// Getting a net from the web.
#pragma once

#include "base/error.h"
#include "os/paths.h"

// Downloads the net to the user's folder of nets, where it becomes the newest, and sets `path` to it. The
// file appears only once it has been loaded. A transfer that is cut goes on at the next call.
bool net_fetch(const char *url, char path[PATH_SIZE], Notifier notices, Error *error);
