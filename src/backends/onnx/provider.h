// The runtime's execution providers: the parts of it that run a model on one kind of device.
#pragma once

#include "backends/hardware.h"

typedef enum {
    PROVIDER_CPU,
    PROVIDER_CUDA,
    PROVIDER_TENSORRT,
    PROVIDER_DIRECTML,
    PROVIDER_COREML,
    PROVIDER_ROCM,
    PROVIDER_MIGRAPHX,
    PROVIDER_COUNT,
} ProviderKind;

typedef struct Provider {
    const char *backend; // The name of ours that uses it.
    const char *name;    // The runtime's name for it, without "ExecutionProvider".
    const char *install; // The command that installs a runtime which has it.
    ProviderKind kind;
    GpuVendor vendor;       // Whose cards it runs on, or 0 if it is not bound to one maker.
    bool wants_fixed_sizes; // It is slow unless each session has one batch size.
    bool builds_engine;     // It compiles a model for minutes, and can store the result.
} Provider;

// By ProviderKind.
extern const Provider PROVIDERS[PROVIDER_COUNT];

// The provider that a user with this machine's GPU should install.
const Provider *provider_for_machine(void);
