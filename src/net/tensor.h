// The encodings of a weight file's tensors.
#pragma once

#include "base/error.h"
#include "weights.pb-c.h"

enum { ENCODING_LINEAR16 = 1, ENCODING_FLOAT16, ENCODING_BFLOAT16, ENCODING_FLOAT32 };

// The number of elements; 0 for NULL.
size_t layer_count(const Pb__Layer *layer);

// Decodes the layer into layer_count() floats. Fails on an unknown encoding, a partial element or a number
// that is not finite.
bool layer_decode(const Pb__Layer *layer, float *out, Error *error);
