// Built-in positions, for benchmarks and for the checks that backends make of themselves.
#pragma once

#include "backends/backend.h"

enum { BENCH_POSITION_COUNT = 34 };

// From games that Leeward played against itself. Any ten in a row span a game's phases.
extern const char *const BENCH_POSITIONS[BENCH_POSITION_COUNT];

typedef struct Sample {
    Game game;
    MoveList moves;
} Sample;

// The position after up to `plies` random moves, which `seed` fixes. Free its game afterwards.
bool sample_make(Sample *sample, const char *position, int plies, uint64_t seed, Error *error);

// One of an endless, fixed series of positions with a full history. That makes the input as dense as in a
// search.
bool sample_number(Sample *sample, int number, Error *error);

// One of an endless, fixed series that is close to real games: most of its positions have few random moves or
// none, and some have a high 50-move count.
bool sample_varied(Sample *sample, int number, Error *error);

// `count` of sample_varied(), for a net with those traits.
bool samples_encode_from(EvalRequest *requests, int first, int count, NetTraits traits, Error *error);

static inline bool samples_encode(EvalRequest *requests, int count, NetTraits traits, Error *error) {
    return samples_encode_from(requests, 0, count, traits, error);
}

// Fills the lane's batch with `count` of sample_number().
bool lane_fill_with_samples(Lane *lane, int first, int count, Error *error);

// Evaluates batches of `batch_size` samples on one lane, as a search would, for about that long. Gives
// positions per second, or 0 after a failure.
double backend_measure_rate(Backend *backend, int batch_size, double milliseconds, Error *error);
