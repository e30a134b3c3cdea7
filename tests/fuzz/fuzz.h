// What the libFuzzer targets share. Each checks with assert().
#pragma once

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "backends/backend.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// What a target returns for an input that would be obeyed at a cost: it is left out of the corpus.
enum { INPUT_UNWANTED = -1 };

// Each is valid until its next call. The file is in memory.
const char *fuzz_file(const uint8_t *data, size_t size);
const char *fuzz_text(const uint8_t *data, size_t size);

// In any case.
bool fuzz_mentions(const uint8_t *data, size_t size, const char *word);

void fuzz_evaluate(Backend *backend);
