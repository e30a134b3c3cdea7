// The selfplay mode: many games at once, for training or as a match, in the form that lczero-client reads.
#pragma once

#include "options/settings.h"

// It reads its own flags, since they may have a prefix such as player1. or white.
bool selfplay_run(char **arguments, int count, Notifier notices, Error *error);
