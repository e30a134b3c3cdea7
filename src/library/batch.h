// The caller's list of positions, as the input of evaluate_all().
#pragma once

#include "engine/evaluate.h"
#include "library/handle.h"

// Checks every position, so that a bad one does not show only after minutes of work. The error is that
// of the first.
bool batch_check(Call *call, const Backend *backend, const char *const *positions, size_t count);

// An EvalJob's fetch(), for a context that starts with the pointer to the checked positions.
const Game *batch_fetch(void *context, int64_t index, Game *scratch, Error *error);
