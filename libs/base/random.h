// Hash mixing and a small seeded generator (SplitMix64), the same on every platform.
#pragma once

#include "base/common.h"

static inline uint64_t hash_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
}

// To tell files apart; it does not withstand an adversary.
uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    random->state += 0x9e3779b97f4a7c15ULL;
    return hash_mix(random->state);
}

// Uniform in (0, 1): never 0, so that its logarithm is finite.
static inline double random_unit(Random *random) {
    return ((double)(int64_t)(random_next(random) >> 12) + 0.5) * 0x1p-52;
}

// Gamma(shape, 1), for shape > 0.
double random_gamma(Random *random, double shape);
