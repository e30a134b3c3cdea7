// The engines that TensorRT and MIGraphX build from a model. Each set has a folder in our cache, named by all
// that it depends on. The providers write their files in place, so a set counts only once it is marked whole.
#pragma once

#include "backends/onnx/setup.h"

// Sets the setup's `engine_folder`, and makes it. That stays empty if there is no cache that can be written.
void engine_cache_locate(OnnxSetup *setup);

bool engine_cache_is_whole(const OnnxSetup *setup);
bool engine_cache_mark_whole(const OnnxSetup *setup, Error *error);

// The next build then starts afresh.
void engine_cache_unmark(const OnnxSetup *setup);

// Waits until no other process is building these engines, and keeps others from it until this one ends.
// Then it removes what an unfinished build has left.
void engine_cache_claim(const OnnxSetup *setup);
