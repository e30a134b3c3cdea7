// A backend that costs almost nothing, for timing and testing the search. Its outputs are a hash of the
// input planes: logits uniform in 0..3, and win less loss uniform in -1..1.
#pragma once

#include "backends/backend.h"

extern const BackendOps random_backend;
