#include "backends/gpu/reference.h"

#include <stdlib.h>
#include <string.h>

#include "backends/samples.h"
#include "backends/verify.h"
#include "os/cache.h"
#include "os/clock.h"
#include "os/resources.h"
#include "simd/isa.h"

// Raise the version when a correction changes what the CPU computes.
enum { REFERENCE_VERSION = 1, SHARE = 5, MOST_THREADS = 16 };

static size_t results_size(const Reference *reference) {
    return (size_t)reference->count * sizeof(EvalResult);
}

// The speed is this processor's, and the requests cover the samples and their encoding.
static CacheKey key_of(const Reference *reference, uint64_t net_hash) {
    CacheKey key = {"cpu-reference", net_hash};
    cache_key_add(&key, &(int){REFERENCE_VERSION}, sizeof(int));
    cache_key_add_text(&key, isa_name(isa_best()));
    cache_key_add(&key, reference->requests, (size_t)reference->count * sizeof(EvalRequest));
    return key;
}

// An entry is the results, and then the speed.
static bool recall(Reference *reference, CacheKey key) {
    Blob stored = {0};
    const bool ok = cache_read(key, &stored) && stored.size == results_size(reference) + sizeof(double);
    if (ok) {
        memcpy(reference->expected, stored.data, results_size(reference));
        memcpy(&reference->core_rate, (char *)stored.data + results_size(reference), sizeof(double));
    }
    free(stored.data);
    return ok;
}

static void remember(const Reference *reference, CacheKey key) {
    const Blob entry = {malloc(results_size(reference) + sizeof(double)),
                        results_size(reference) + sizeof(double)};
    if (!entry.data)
        return;
    memcpy(entry.data, reference->expected, results_size(reference));
    memcpy((char *)entry.data + results_size(reference), &reference->core_rate, sizeof(double));
    cache_write(key, entry, &(Error){0});
    free(entry.data);
}

// One thread's positions in a round.
typedef struct Share {
    Lane *lane;
    EvalResult *results;
    bool failed;
    Error error;
} Share;

static void evaluate_share(void *item) {
    Share *share = item;
    const Batch *batch = &share->lane->batch;
    share->failed = lane_evaluate(share->lane, &share->error) != BATCH_DONE;
    for (int i = 0; i < batch->count && !share->failed; i++)
        memcpy(&share->results[i], &batch->results[i], result_size(batch->requests[i].move_count));
}

// Evaluates from `*next` on, as many as the threads take at once.
static bool evaluate_round(Reference *reference, Backend *cpu, int threads, int *next, Error *error) {
    Share shares[MOST_THREADS];
    int used = 0;
    for (; used < threads && *next < reference->count; used++) {
        Lane *lane = backend_lane(cpu, used, SHARE, error);
        if (!lane)
            return false;
        shares[used] = (Share){.lane = lane, .results = reference->expected + *next};
        while (lane->batch.count < SHARE && *next < reference->count)
            lane->batch.requests[lane->batch.count++] = reference->requests[(*next)++];
    }
    thread_run_each(evaluate_share, shares, sizeof *shares, used);
    for (int i = 0; i < used; i++)
        if (shares[i].failed)
            return FAIL(error, "%s", shares[i].error.message);
    return true;
}

static bool compute(Reference *reference, Backend *cpu, Pulse pulse, Error *error) {
    for (int next = 0; next < reference->count;) {
        if (!evaluate_round(reference, cpu, MIN(allowed_cores(), MOST_THREADS), &next, error))
            return false;
        if (pulse)
            pulse();
    }
    // The first positions once more, now that the memory has been touched.
    int timed = 0;
    const double start = clock_ms();
    const bool ok = evaluate_round(reference, cpu, 1, &timed, error);
    reference->core_rate = 1000 * timed / fmax(clock_ms() - start, 1e-3);
    return ok;
}

static Backend *open_own_cpu(const Net *net, KeyList keys, Error *error) {
    (void)keys;
    return open_trusted_cpu(net, "", error);
}

ReferenceSource reference_on_own_cpu(const Net *net) {
    return (ReferenceSource){net, net->hash, open_own_cpu, NO_KEYS};
}

bool reference_take_samples(Reference *reference, NetTraits traits, int count, Error *error) {
    *reference = (Reference){.count = count, .requests = calloc((size_t)count, sizeof(EvalRequest))};
    if (!reference->requests)
        return FAIL(error, "out of memory");
    return samples_encode(reference->requests, count, traits, error);
}

bool reference_evaluate(Reference *reference, ReferenceSource source, Pulse pulse, Error *error) {
    reference->expected = calloc((size_t)reference->count, sizeof(EvalResult));
    if (!reference->expected)
        return FAIL(error, "out of memory");
    const CacheKey key = key_of(reference, source.hash);
    if (recall(reference, key))
        return true;
    Backend *cpu = source.open(source.net, source.keys, error);
    const bool ok = cpu && compute(reference, cpu, pulse, error);
    backend_close(cpu);
    if (ok) {
        remember(reference, key);
    } else {
        free(reference->expected);
        reference->expected = NULL;
    }
    return ok;
}

bool reference_is_outrun(const Reference *reference, const char *device, double rate, Error *error) {
    const double cpu_rate = reference->core_rate * allowed_cores();
    return rate > cpu_rate ||
           FAIL(error, "%s is slower than the CPU, at %.0f evaluations/s to %.0f", device, rate, cpu_rate);
}

void reference_free(Reference *reference) {
    free(reference->requests);
    free(reference->expected);
}
