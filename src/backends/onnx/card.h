// What the vendor's own libraries say of the card that a provider runs on. The runtime tells none of this.
#pragma once

#include "backends/onnx/provider.h"

// What cannot be found out stays empty or zero.
typedef struct OnnxCard {
    char name[128];
    int64_t memory;       // In bytes.
    int compiler_version; // Of the library that builds engines: TensorRT, or ROCm for MIGraphX.
} OnnxCard;

// Call it after the provider has been loaded, which opens the libraries that it asks.
OnnxCard card_describe(const Provider *provider, int gpu);
