// Whether a provider can be used on this machine, found out without a net.
#pragma once

#include "backends/onnx/card.h"
#include "base/keys.h"

typedef enum {
    ONNX_ABSENT, // No runtime has the provider.
    ONNX_BROKEN, // One has, but it lacks a library or a device.
    ONNX_READY,
} Availability;

// It loads the provider's libraries. Unless the provider is ready, the error says why. `card` may be NULL.
Availability onnx_availability(const Provider *provider, KeyList keys, OnnxCard *card, Error *error);

// Says which runtime is found, and which of its GPU providers start, a line at a time.
void onnx_survey(KeyList keys, Notifier lines);
