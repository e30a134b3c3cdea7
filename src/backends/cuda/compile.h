// Compiling our kernels for the card that is present.
#pragma once

#include "backends/cuda/toolkit.h"
#include "os/cache.h"

// Gives machine code; or, for a card that this NVRTC does not know yet, PTX for the driver to finish.
bool cuda_compile(const Nvrtc *nvrtc, int capability, const char *macros, Blob *image, Error *error);

// A hash of the compiler's version, the card's capability and the kernels' source. It leaves out the macros.
CacheKey cuda_kernel_key(const Nvrtc *nvrtc, int capability);
