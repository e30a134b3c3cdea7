// Getting a net from the web.
#pragma once

#include "base/error.h"
#include "os/paths.h"

// Downloads it to the user's folder of nets, where it becomes the newest, and writes its path. The file
// appears only once it has been loaded. A transfer that is cut goes on at the next call.
bool net_fetch(const char *url, char path[PATH_SIZE], Notifier notices, Error *error);
