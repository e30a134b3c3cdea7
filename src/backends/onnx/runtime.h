// ONNX Runtime, opened at run time. A library that has been opened stays so for the process's life.
#pragma once

#include "backends/onnx/api.h"
#include "base/keys.h"
#include "os/system.h"

typedef struct Runtime {
    OrtFunctions api;
    OrtEnv *environment;
    char file[PATH_SIZE];
    char version[32];    // Such as "1.24.2".
    int release;         // The 24 of that.
    char providers[512]; // Those that it was built with, such as "CUDA, CPU".
} Runtime;

// The first runtime that is recent enough and has that provider, or NULL. `provider` is the runtime's name
// for it without "ExecutionProvider". `install` is the command that the error advises.
const Runtime *runtime_find(KeyList keys, const char *provider, const char *install, Error *error);

bool runtime_has_provider(const Runtime *runtime, Text provider);

// True for a NULL status. Otherwise it releases the status, and puts its message into the error as one line.
bool runtime_check(const Runtime *runtime, OrtStatus *status, Error *error);

// While `listener` is not zeroed, it gets the messages that any runtime logs on the calling thread.
void runtime_listen(Notifier listener);

// A provider's name without "ExecutionProvider".
Text runtime_short_name(Text provider);
