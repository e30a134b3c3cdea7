// Fields of a weight file that are not in our schema. Forks of lc0 add some that change the arithmetic, and
// do not raise the file's version, so a reader that skips them computes another net without a word.
#pragma once

#include "base/error.h"
#include "weights.pb-c.h"

// Fails, and names the fields, if the weights or the network format have any that could matter.
// The error ends with "To " and the `remedy`.
bool check_fields_are_known(const Pb__Net *file, const char *remedy, Error *error);
