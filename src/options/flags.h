// Options from the command line and from the config file.
#pragma once

#include "options/options.h"

// How the error for an unknown flag starts. The words are lc0's, and lczero-client looks for them.
#define UNKNOWN_FLAG "Unknown command line flag: "

// Finds an option by its long flag, without the dashes. NULL if there is none in those scopes.
const Option *option_of_flag(Text flag, unsigned scopes);

// `scopes` has the OptionScope bits of the flags to accept.
bool flags_parse(Settings *settings, char **arguments, int count, unsigned scopes, Notifier notifier,
                 Error *error);

// Writes the short flag at *index, with its value, as a long one, and moves past it.
bool flag_lengthen(char **arguments, int count, int *index, char *flag, size_t size, Error *error);

// The config file that the settings name, or else the first leeward.config or lc0.config beside the
// executable or in an XDG config folder. False if there is none to read.
bool config_find(const Settings *settings, char path[PATH_SIZE]);

// One long flag on each line, with or without its dashes. `#` starts a comment line.
bool config_read(Settings *settings, const char *path, Notifier notifier, Error *error);
