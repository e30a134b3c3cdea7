#include "backends/random.h"

#include <limits.h>
#include <stdlib.h>

#include "base/random.h"
#include "os/clock.h"

typedef struct RandomBackend {
    int delay_ms, seed;
    bool uniform;
} RandomBackend;

static bool random_open(Backend *backend, const BackendConfig *config, Error *error) {
    RandomBackend *self = backend->state = calloc(1, sizeof *self);
    int format = INPUT_CLASSICAL;
    if (!self)
        return FAIL(error, "out of memory");
    if (!keys_integer(config->keys, "delay", 0, 60000, &self->delay_ms, error) ||
        !keys_integer(config->keys, "seed", INT_MIN, INT_MAX, &self->seed, error) ||
        !keys_integer(config->keys, "input_mode", 1, INPUT_CANONICAL_V2_ARMAGEDDON, &format, error) ||
        !keys_flag(config->keys, "uniform", &self->uniform, error))
        return false;
    backend->traits = (NetTraits){.input_format = (InputFormat)format, .has_wdl = true};
    backend->batch_size = 256;
    // With a delay it stands for a GPU, and is searched by a GPU's rules.
    backend->uses_cpu = !self->delay_ms;
    backend->threads = self->delay_ms ? 2 : 0;
    return input_format_exists(format) || FAIL(error, "input_mode %d is not an input format", format);
}

static void random_close(Backend *backend) {
    free(backend->state);
}

// One multiplication for each plane, and none that waits for another.
static uint64_t hash_planes(const InputPlanes *planes, int seed) {
    uint64_t hash = hash_mix((uint64_t)seed) + (uint64_t)(planes->clock * 1000);
    uint64_t factor = 0x9e3779b97f4a7c15ULL;
    for (int i = 0; i < INPUT_PLANES; i++, factor += 0xbf58476d1ce4e5baULL)
        hash += (planes->squares[i] ^ planes->squares[i] >> 32) * factor;
    return hash_mix(hash);
}

static BatchStatus random_wait(Lane *lane, Error *error) {
    (void)error;
    const RandomBackend *self = lane->backend->state;
    const float spread = self->uniform ? 0 : 1;
    for (int i = 0; i < lane->batch.count; i++) {
        const EvalRequest *request = &lane->batch.requests[i];
        EvalResult *result = &lane->batch.results[i];
        Random random = {hash_planes(&request->planes, self->seed)};
        result->wl = spread * (float)(2 * random_unit(&random) - 1);
        result->d = spread * (1 - fabsf(result->wl)) * (float)random_unit(&random);
        result->m = result->error = 0;
        const uint32_t salt = (uint32_t)random_next(&random);
        for (int move = 0; move < request->move_count; move++) {
            const uint32_t mixed = (salt + request->policy_indices[move]) * 0x9e3779b1U;
            result->logits[move] =
                spread * 0x3p-24F * (float)(int32_t)((mixed ^ mixed >> 15) * 0x85ebca6bU >> 8);
        }
    }
    // Like a GPU's batch, the delay cannot be cancelled.
    if (self->delay_ms)
        clock_sleep_ms(self->delay_ms);
    return BATCH_DONE;
}

const BackendOps random_backend = {
    .name = "random", .open = random_open, .close = random_close, .wait = random_wait};
