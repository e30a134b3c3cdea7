// Where ONNX Runtime may be installed, and the NVIDIA libraries that pip puts beside it.
#pragma once

#include "base/keys.h"

// Calls `visit` on each file that may be the runtime's library, the preferred first, and stops with true when
// `visit` gives true. The key `libdir` confines the search. A name without a folder is for the system's
// loader.
bool locate_runtime(KeyList keys, bool (*visit)(const char *file, void *context), void *context);

// The runtime's NVIDIA providers ask the system's loader for CUDA, cuDNN and TensorRT, and the loader does
// not look in pip's folders. It does take a library that is open already. So this opens those that pip has
// installed together with `runtime_file`.
void preload_nvidia_libraries(const char *runtime_file, bool with_tensorrt);
