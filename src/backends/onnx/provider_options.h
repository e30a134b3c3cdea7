// The options that each provider is given, and the call that adds it to a session.
#pragma once

#include "backends/onnx/setup.h"

enum { MAX_PROVIDER_OPTIONS = 24 };

// Names and values, in the two arrays that the runtime takes.
typedef struct ProviderOptions {
    size_t count;
    const char *names[MAX_PROVIDER_OPTIONS], *values[MAX_PROVIDER_OPTIONS];
    char text[4 * PATH_SIZE]; // Holds the values.
    size_t text_size;
} ProviderOptions;

// For the session of that step, counted from 0. While the setup has no model, only the device is named.
void provider_options_make(ProviderOptions *options, const OnnxSetup *setup, int step);

// The runtime loads the provider's libraries here, so this is where a missing one shows.
bool provider_append(const OnnxSetup *setup, int step, OrtSessionOptions *session, Error *error);
