// Building an engine takes minutes, and the runtime cannot interrupt it. So a process of its own does that,
// which can be ended at once, and leaves the engine in the cache for this one to load.
#pragma once

#include "backends/gpu/reference.h"
#include "backends/onnx/setup.h"
#include "os/child.h"

// The key with which that process opens the backend.
#define BUILD_KEY "for_build"

typedef struct EngineBuild {
    const OnnxSetup *setup;
    Child *child;
    double start_ms, next_report_ms;
    Error refusal; // The reason that the process has given for failing. Empty if none.
} EngineBuild;

typedef enum { BUILD_RUNNING, BUILD_DONE, BUILD_FAILED } BuildState;

// The build must stay at its address. The config must have a `net_path`.
bool engine_build_start(EngineBuild *build, const OnnxSetup *setup, const BackendConfig *config,
                        Error *error);

// Waits a few milliseconds at most, and now and then tells `progress` how long the build has taken.
BuildState engine_build_poll(EngineBuild *build, Notifier progress, Error *error);

// Ends the process, if there is one.
void engine_build_stop(EngineBuild *build);

// What that process does. It runs the reference's positions, since a provider may compile only then.
bool engine_build_here(const OnnxSetup *setup, const Reference *samples, Error *error);
