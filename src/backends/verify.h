// Whether a backend computes what the CPU does in full precision.
#pragma once

#include "backends/backend.h"

// The difference between two results for one position.
typedef struct Difference {
    float value;  // The larger of the differences in wl and in d.
    float policy; // The probability that would have to move from some moves to others.
} Difference;

Difference result_difference(const EvalResult *a, const EvalResult *b, int move_count);

enum { PROBE_POSITIONS = 4 };

// What a trusted backend makes of a few positions.
typedef struct Probe {
    EvalResult expected[PROBE_POSITIONS];
} Probe;

bool probe_record(Probe *probe, Backend *trusted, Error *error);

// Opens the cpu backend in fp32. `keys` are further options for it, and may be empty.
Backend *open_trusted_cpu(const Net *net, const char *keys, Error *error);

// Records the probe with open_trusted_cpu().
bool probe_record_on_cpu(Probe *probe, const Net *net, const char *keys, Error *error);

// Fails if the results differ by more than the backend's precision explains. *worst may be NULL.
bool probe_check(const Probe *probe, Backend *backend, Difference *worst, Error *error);
