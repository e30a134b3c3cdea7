// The backends that run a net through ONNX Runtime, one for each of its providers.
#pragma once

#include "backends/backend.h"
#include "backends/onnx/provider.h"

// By ProviderKind.
extern const BackendOps onnx_backends[PROVIDER_COUNT];

// The backend must be one of those.
static inline const Provider *provider_of(const BackendOps *ops) {
    return &PROVIDERS[ops - onnx_backends];
}
