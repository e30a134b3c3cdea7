// Nets with random weights in the shapes of real ones, for checking and timing a backend without a file.
#pragma once

#include "net/net.h"

// The shapes are "bt4", "t1" and "15x192", and for tests "small-transformer" and "small-tower". A shape
// always gives the same weights and hash. Free the result with net_free().
Net *net_synthesize(const char *shape, Error *error);
