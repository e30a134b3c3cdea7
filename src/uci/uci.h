// The UCI protocol, on standard input and output.
#pragma once

#include "options/settings.h"

// Serves the host until `quit` or the end of input. Bad commands are reported to it, and are no failure.
bool uci_run(Settings *settings, Error *error);
