#include "backends/verify.h"

#include <math.h>
#include <string.h>

#include "backends/cpu/cpu.h"
#include "backends/samples.h"

// Well above what rounding does, and well below what a wrong kernel does.
static const Difference FULL_TOLERANCE = {0.002F, 0.005F};
static const Difference REDUCED_TOLERANCE = {0.05F, 0.05F};

Difference result_difference(const EvalResult *a, const EvalResult *b, int move_count) {
    float priors[2][MAX_MOVES];
    eval_priors(a, move_count, 1, priors[0]);
    eval_priors(b, move_count, 1, priors[1]);
    Difference difference = {fmaxf(fabsf(a->wl - b->wl), fabsf(a->d - b->d)), 0};
    for (int i = 0; i < move_count; i++)
        difference.policy += fabsf(priors[0][i] - priors[1][i]) / 2;
    return difference;
}

static const Batch *evaluate_probe(Backend *backend, Error *error) {
    Lane *lane = backend_lane(backend, 0, PROBE_POSITIONS, error);
    if (!lane || !lane_fill_with_samples(lane, 0, PROBE_POSITIONS, error) ||
        lane_evaluate(lane, error) != BATCH_DONE)
        return NULL;
    return &lane->batch;
}

bool probe_record(Probe *probe, Backend *trusted, Error *error) {
    const Batch *batch = evaluate_probe(trusted, error);
    if (batch)
        memcpy(probe->expected, batch->results, sizeof probe->expected);
    return batch != NULL;
}

Backend *open_trusted_cpu(const Net *net, const char *keys, Error *error) {
    char options[128] = "";
    text_append(options, sizeof options, "precision=fp32,%s", keys);
    KeyTree tree;
    if (!keys_parse(&tree, options, error))
        return NULL;
    return backend_start(&cpu_backend, &(BackendConfig){.net = net, .keys = {&tree, 0}}, error);
}

bool probe_record_on_cpu(Probe *probe, const Net *net, const char *keys, Error *error) {
    Backend *cpu = open_trusted_cpu(net, keys, error);
    const bool ok = cpu && probe_record(probe, cpu, error);
    backend_close(cpu);
    return ok;
}

bool probe_check(const Probe *probe, Backend *backend, Difference *worst, Error *error) {
    const Batch *batch = evaluate_probe(backend, error);
    if (!batch)
        return false;
    Difference most = {0};
    for (int i = 0; i < PROBE_POSITIONS; i++) {
        const Difference one =
            result_difference(&probe->expected[i], &batch->results[i], batch->requests[i].move_count);
        most = (Difference){fmaxf(most.value, one.value), fmaxf(most.policy, one.policy)};
    }
    if (worst)
        *worst = most;
    const Difference allowed = backend->is_reduced ? REDUCED_TOLERANCE : FULL_TOLERANCE;
    return (most.value <= allowed.value && most.policy <= allowed.policy) ||
           FAIL(error, "it disagrees with the CPU, by %.2g in the value and %.2g in the policy",
                (double)most.value, (double)most.policy);
}
