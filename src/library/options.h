// Options by name, as the library takes them.
#pragma once

#include "library/leeward.h"
#include "options/settings.h"

// As on the command line, a config file is read first, and the other options override it.
bool options_apply(Settings *settings, const leeward_option *options, size_t count, Notifier notifier,
                   Error *error);
