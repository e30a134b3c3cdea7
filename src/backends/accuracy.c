#include "backends/accuracy.h"

#include <math.h>

const NetError REDUCED_GATE = {.q = 0.006F, .d = 0.006F, .m = 0.02F, .kl = 0.002F, .worst_q = 0.08F};
const NetError REDUCED_BUDGET = {.q = 0.0036F, .d = 0.0036F, .m = 0.012F, .kl = 0.0012F, .worst_q = 0.048F};
const NetError FAST_BUDGET = {.q = 0.01125F, .d = 0.01125F, .m = 0.075F, .kl = 0.00375F, .worst_q = 0.1125F};
const NetError FULL_LIMIT = {.q = 0.002F, .d = 0.002F, .m = 0.01F, .kl = 1e-4F, .worst_q = 0.002F};
const NetError START_LIMIT = {.q = 0.03F, .d = 0.03F, .m = 0.1F, .kl = 0.01F, .worst_q = 0.08F};

void net_error_add(NetError *sums, const EvalResult *expected, const EvalResult *found, int move_count) {
    float priors[2][MAX_MOVES];
    eval_priors(expected, move_count, 1, priors[0]);
    eval_priors(found, move_count, 1, priors[1]);
    for (int i = 0; i < move_count; i++)
        if (priors[0][i] > 0)
            sums->kl += priors[0][i] * logf(priors[0][i] / MAX(1e-9F, priors[1][i]));
    sums->q += fabsf(expected->wl - found->wl);
    sums->d += fabsf(expected->d - found->d);
    sums->m += fabsf(expected->m - found->m) / fmaxf(1, fabsf(expected->m));
    sums->worst_q = fmaxf(sums->worst_q, fabsf(expected->wl - found->wl));
}

NetError net_error_mean(NetError sums, int positions) {
    const float share = 1 / (float)positions;
    return (NetError){sums.q * share, sums.d * share, sums.m * share, fabsf(sums.kl) * share, sums.worst_q};
}

bool net_error_is_within(NetError error, NetError limit) {
    return error.q <= limit.q && error.d <= limit.d && error.m <= limit.m && error.kl <= limit.kl &&
           error.worst_q <= limit.worst_q;
}

bool net_error_check(NetError found, NetError limit, int batch_size, Error *error) {
    return net_error_is_within(found, limit) ||
           FAIL(error,
                "in batches of %d it disagrees with the CPU, by %.2g in the value (at most %.2g) and %.2g in "
                "the policy",
                batch_size, (double)found.q, (double)found.worst_q, (double)found.kl);
}
