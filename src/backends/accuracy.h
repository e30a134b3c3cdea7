// How far a net's results are from those in fp32, and how far they may be.
#pragma once

#include "backends/backend.h"

// Each is a mean over some positions, except `worst_q`.
typedef struct NetError {
    float q, d;    // The differences in wl and in d.
    float m;       // The difference in plies left, relative to the expected number.
    float kl;      // The Kullback-Leibler divergence of the policy.
    float worst_q; // The largest difference in wl.
} NetError;

// The gate of tools/check_nets.py --reduced.
extern const NetError REDUCED_GATE;

// Six tenths of REDUCED_GATE, for choosing a precision. The rest allows for positions unlike the samples.
extern const NetError REDUCED_BUDGET;

// For choosing precision=fast: three quarters of the gate of tools/check_nets.py --fast.
extern const NetError FAST_BUDGET;

// For a device that computes in fp32: well above what rounding does, and well below what a wrong kernel does.
extern const NetError FULL_LIMIT;

// For the check at a backend's start, in less than fp32. Its few positions cannot tell how well a net bears
// the format, but they do show a wrong kernel.
extern const NetError START_LIMIT;

// Adds one position to sums that start at zero. net_error_mean() turns those into a NetError proper.
void net_error_add(NetError *sums, const EvalResult *expected, const EvalResult *found, int move_count);
NetError net_error_mean(NetError sums, int positions);

// A NaN is not within any limit.
bool net_error_is_within(NetError error, NetError limit);

// Fails unless `found` is within the limit. The error says how far off a batch of that size is.
bool net_error_check(NetError found, NetError limit, int batch_size, Error *error);
