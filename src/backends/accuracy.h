// How far a net's results are from those in fp32, and how far they may be.
#pragma once

#include "backends/backend.h"

// Means over some positions, but for the last.
typedef struct NetError {
    float q, d;
    float m;  // Relative.
    float kl; // Of the policy.
    float worst_q;
} NetError;

// The gate of tools/check_nets.py --reduced.
extern const NetError REDUCED_GATE;

// Six tenths of that gate, for choosing a precision. The rest allows for positions unlike the samples.
extern const NetError REDUCED_BUDGET;

// Adds one position to sums that start at zero. net_error_mean() turns those into a NetError proper.
void net_error_add(NetError *sums, const EvalResult *expected, const EvalResult *found, int move_count);
NetError net_error_mean(NetError sums, int positions);

// A NaN is not within any limit.
bool net_error_is_within(NetError error, NetError limit);
