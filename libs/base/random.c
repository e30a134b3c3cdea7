#include "base/random.h"

#include <math.h>
#include <string.h>

static double random_normal(Random *random) {
    const double radius = sqrt(-2 * log(random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

// Marsaglia and Tsang's rejection method. It needs a shape of 1 or more, so a smaller one is
// raised by 1 and the sample scaled back.
double random_gamma(Random *random, double shape) {
    const double scale = shape < 1 ? pow(random_unit(random), 1 / shape) : 1;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
        const double x = random_normal(random);
        const double v = pow(1 + x / sqrt(9 * d), 3);
        if (v > 0 && log(random_unit(random)) < x * x / 2 + d - d * v + d * log(v))
            return d * v * scale;
    }
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    uint64_t hash = hash_mix(seed + size + 1);
    const char *bytes = data;
    for (uint64_t word; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
        hash ^= hash >> 32;
    }
    uint64_t rest = 0;
    memcpy(&rest, bytes, size);
    return hash_mix(hash ^ rest);
}
