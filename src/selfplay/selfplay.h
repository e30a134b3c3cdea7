// The selfplay mode: many games at once, for training or as a match, in the form that lczero-client reads.
#pragma once

#include "options/settings.h"

// It reads its own flags, since they may have scopes.
bool selfplay_run(char **arguments, int count, Notifier notices, Error *error);

// The flags by which its defaults differ from the engine's; NULL after the last.
extern const char *const SELFPLAY_DEFAULTS[];
