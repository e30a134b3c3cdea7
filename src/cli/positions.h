// The positions that the benchmarks use.
#pragma once

enum { BENCH_POSITION_COUNT = 34 };

// From games that Leeward played against itself. Any ten in a row span a game's phases.
extern const char *const BENCH_POSITIONS[BENCH_POSITION_COUNT];
