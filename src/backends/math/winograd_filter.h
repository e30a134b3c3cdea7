// The transform of the weights, which is done once, on the host.
#pragma once

#include <stddef.h>

#include "backends/math/winograd.h"

// Writes the filter's 36 points, `stride` apart.
void winograd_filter(const float filter[9], float *out, size_t stride);
