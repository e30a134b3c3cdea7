// The C interface of ONNX Runtime, as far as we use it.
#pragma once

#include "backends/onnx/slots.h"
#include "base/common.h"

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtCUDAProviderOptionsV2 OrtCUDAProviderOptionsV2;
typedef struct OrtEnv OrtEnv;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtROCMProviderOptions OrtROCMProviderOptions;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus; // A call that can fail returns one, or NULL after success.
typedef struct OrtTensorRTProviderOptionsV2 OrtTensorRTProviderOptionsV2;
typedef struct OrtValue OrtValue;

#define ORT_ENUMERATOR(name, value, original) name = (value),
enum { ORT_CONSTANTS(ORT_ENUMERATOR) };

// Our functions of the runtime's table, by name.
#define ORT_MEMBER(place, result, name, parameters)                                                          \
    result(*name) parameters; // NOLINT(bugprone-macro-parentheses)
typedef struct OrtFunctions {
    ORT_FUNCTIONS(ORT_MEMBER)
} OrtFunctions;

typedef void (*OrtSlot)(void);

// What the library's one entry point, OrtGetApiBase(), returns.
typedef struct OrtApiBase {
    const OrtSlot *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} OrtApiBase;
