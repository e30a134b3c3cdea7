#include "net/tensor.h"

#include <math.h>
#include <string.h>

#include "base/half.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "weight files are read as little-endian");

static uint32_t encoding_of(const Pb__Layer *layer) {
    return layer->has_encoding ? layer->encoding : ENCODING_LINEAR16;
}

static size_t element_size(const Pb__Layer *layer) {
    return encoding_of(layer) == ENCODING_FLOAT32 ? 4 : 2;
}

size_t layer_count(const Pb__Layer *layer) {
    return layer ? layer->params.len / element_size(layer) : 0;
}

static uint16_t element_at(const uint8_t *bytes, size_t index) {
    uint16_t element;
    memcpy(&element, bytes + 2 * index, sizeof element);
    return element;
}

// The 50-move plane multiplies any rounding difference by up to 100, so this rounds exactly where lc0 does.
// The sum in double stands in for its fused multiply-add, which the baseline CPU lacks.
static float from_linear16(uint16_t element, float low, float high) {
    const float share = (float)element / 65535.0F;
    const float rest = 1 - share;
    const float upper = high * share;
    return (float)((double)low * (double)rest + (double)upper);
}

bool layer_decode(const Pb__Layer *layer, float *out, Error *error) {
    const size_t count = layer_count(layer);
    const uint8_t *bytes = layer->params.data;
    const float low = layer->min_val;
    const float high = layer->max_val;
    if (layer->params.len % element_size(layer))
        return FAIL(error, "its %zu bytes are not a whole number of elements", layer->params.len);
    switch (encoding_of(layer)) {
    case ENCODING_LINEAR16:
        for (size_t i = 0; i < count; i++)
            out[i] = from_linear16(element_at(bytes, i), low, high);
        break;
    case ENCODING_FLOAT16:
        for (size_t i = 0; i < count; i++)
            out[i] = float_from_half(element_at(bytes, i));
        break;
    case ENCODING_BFLOAT16:
        for (size_t i = 0; i < count; i++)
            out[i] = float_from_bfloat(element_at(bytes, i));
        break;
    case ENCODING_FLOAT32:
        memcpy(out, bytes, count * sizeof *out);
        break;
    default:
        return FAIL(error, "encoding %u is not supported", layer->encoding);
    }
    int non_finite = 0;
    for (size_t i = 0; i < count; i++)
        non_finite |= !isfinite(out[i]);
    return !non_finite || FAIL(error, "it holds a number that is not finite");
}
