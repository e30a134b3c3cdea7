#include "backends/backend.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "net/policy.h"
#include "os/resources.h"
#include "simd/quad.h"

Backend *backend_start(const BackendOps *ops, const BackendConfig *config, Error *error) {
    if (config->net && config->net->onnx && !ops->runs_onnx) {
        error_set(error,
                  "the %s backend cannot run a net that is an ONNX model; use auto, or an onnx backend "
                  "such as onnx-cuda or onnx-cpu",
                  ops->name);
        return NULL;
    }
    Backend *backend = calloc(1, sizeof *backend);
    if (!backend) {
        error_set(error, "out of memory");
        return NULL;
    }
    backend->ops = ops;
    // Every backend accepts this key. One without a net is exact, and so meets any precision.
    keys_text(config->keys, "precision", &(Text){0});
    if (config->net) {
        backend->traits = config->net->traits;
        backend->net_hash = config->net->hash;
        backend->multiply_adds = net_multiply_adds(config->net);
    }
    if (ops->open(backend, config, error) &&
        keys_integer(config->keys, "minibatch-size", 1, MAX_BATCH, &backend->batch_size, error))
        return backend;
    error_prefix(error, "cannot start the %s backend", ops->name);
    backend_close(backend);
    return NULL;
}

void backend_adopt(Backend *backend, Notifier notifier) {
    backend->ops->adopt(backend);
    notify(notifier, "calibrated %s (%s)", backend->ops->name, backend->details);
}

void backend_settle(Backend *backend, Notifier notifier) {
    backend->progress = notifier;
    if (backend->can_refine && backend->ops->refine(backend, NULL))
        backend_adopt(backend, notifier);
}

void backend_report(const Backend *backend, Notifier lines) {
    if (backend->ops->report)
        backend->ops->report(backend, lines);
}

int backend_thread_count(const Backend *backend, int wanted) {
    if (wanted)
        return wanted;
    return backend->threads ? backend->threads : allowed_cores();
}

static void close_lane(Lane *lane) {
    helper_dismiss(&lane->courier);
    if (lane->backend && lane->backend->ops->close_lane)
        lane->backend->ops->close_lane(lane);
    free(lane->batch.requests);
    free(lane->batch.results);
    *lane = (Lane){0};
}

static bool open_lane(Lane *lane, Backend *backend, int capacity, Error *error) {
    lane->backend = backend;
    lane->batch.capacity = capacity;
    lane->batch.requests = malloc((size_t)capacity * sizeof(EvalRequest));
    lane->batch.results = malloc((size_t)capacity * sizeof(EvalResult));
    if (!lane->batch.requests || !lane->batch.results)
        return FAIL(error, "out of memory for a batch of %d", capacity);
    return !backend->ops->open_lane || backend->ops->open_lane(lane, error);
}

Lane *backend_lane(Backend *backend, int number, int capacity, Error *error) {
    assert(number < MAX_THREADS && capacity > 0);
    Lane *lane = &backend->lanes[number];
    if (lane->batch.capacity < capacity) {
        close_lane(lane);
        if (!open_lane(lane, backend, capacity, error)) {
            close_lane(lane);
            return NULL;
        }
    }
    lane->batch.count = 0;
    lane->batch.cancel = NULL;
    return lane;
}

void backend_close(Backend *backend) {
    if (!backend)
        return;
    for (int i = 0; i < MAX_THREADS; i++)
        close_lane(&backend->lanes[i]);
    for (int i = 0; i < COUNT_OF(backend->searchers); i++)
        helper_dismiss(&backend->searchers[i]);
    if (backend->ops->close)
        backend->ops->close(backend);
    free(backend);
}

void request_encode(EvalRequest *request, const Game *game, const MoveList *moves, InputFormat format,
                    HistoryFill fill) {
    const Orientation orientation = planes_encode(game, format, fill, &request->planes);
    request->move_count = moves->count;
    request->may_be_fast = false;
    policy_indices(moves, orientation, request->policy_indices);
}

EvalRequest *lane_add(Lane *lane, const Game *game, const MoveList *moves, HistoryFill fill) {
    assert(lane->batch.count < lane->batch.capacity);
    EvalRequest *request = &lane->batch.requests[lane->batch.count++];
    request_encode(request, game, moves, lane->backend->traits.input_format, fill);
    return request;
}

bool result_is_finite(const EvalResult *result, int move_count) {
    float sum = result->wl + result->d + result->m + result->error;
    for (int i = 0; i < move_count; i++)
        sum += result->logits[i];
    return isfinite(sum);
}

static BatchStatus await_results(Lane *lane, Error *error) {
    const BackendOps *ops = lane->backend->ops;
    const BatchStatus status = ops->wait(lane, error);
    for (int i = 0; i < lane->batch.count && status == BATCH_DONE; i++) {
        if (!result_is_finite(&lane->batch.results[i], lane->batch.requests[i].move_count)) {
            error_set(error, "the net's output on the %s backend is not finite", ops->name);
            return BATCH_FAILED;
        }
    }
    return status;
}

BatchStatus lane_evaluate(Lane *lane, Error *error) {
    const BackendOps *ops = lane->backend->ops;
    return !ops->submit || ops->submit(lane, error) ? await_results(lane, error) : BATCH_FAILED;
}

static bool needs_courier(const Backend *backend) {
    return !backend->ops->submit && !backend->uses_cpu;
}

static void run_courier(void *item) {
    Lane *lane = item;
    lane->status = await_results(lane, &lane->error);
}

bool lane_send(Lane *lane, Error *error) {
    if (needs_courier(lane->backend))
        helper_begin(&lane->courier, run_courier, lane);
    return !lane->backend->ops->submit || lane->backend->ops->submit(lane, error);
}

BatchStatus lane_receive(Lane *lane, Error *error) {
    if (!needs_courier(lane->backend))
        return await_results(lane, error);
    helper_wait(&lane->courier);
    if (lane->status == BATCH_FAILED)
        *error = lane->error;
    return lane->status;
}

void eval_set_value(EvalResult *result, const float *outputs, int count) {
    if (count == 1) {
        result->wl = tanhf(outputs[0]);
        result->d = 0;
        return;
    }
    const float largest = fmaxf(outputs[0], fmaxf(outputs[1], outputs[2]));
    const float win = expf(outputs[0] - largest);
    const float draw = expf(outputs[1] - largest);
    const float loss = expf(outputs[2] - largest);
    result->wl = (win - loss) / (win + draw + loss);
    result->d = draw / (win + draw + loss);
}

// exp(x) for x <= 0, to within 1e-5, computed as a power of two times a polynomial.
static Floats exponentials(Floats x) {
    const Floats least = {-80, -80, -80, -80};
    const Floats twos = floats_max(x, least) * 1.44269504F;
    const Ints whole = __builtin_convertvector(twos - 0.5F, Ints);
    const Floats r = (twos - __builtin_convertvector(whole, Floats)) * 0.693147181F;
    const Floats series = 1 + r * (1 + r * (0.5F + r * (1 / 6.0F + r * (1 / 24.0F + r * (1 / 120.0F)))));
    return series * (Floats)((whole + 127) << 23);
}

void eval_priors(const EvalResult *result, int move_count, float temperature, float *priors) {
    Floats fours[MAX_MOVES / 4 + 1];
    const int count = divide_up(move_count, 4);
    Floats largest = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    fours[move_count / 4] = largest;
    memcpy(fours, result->logits, (size_t)move_count * sizeof(float));
    for (int i = 0; i < count; i++)
        largest = floats_max(largest, fours[i]);
    const float top = MAX(MAX(largest[0], largest[1]), MAX(largest[2], largest[3]));
    const float sharpness = 1 / temperature;
    Floats sums = {0};
    for (int i = 0; i < count; i++)
        sums += fours[i] = exponentials((fours[i] - top) * sharpness);
    const float share = 1 / (sums[0] + sums[1] + sums[2] + sums[3]);
    for (int i = 0; i < count; i++)
        fours[i] *= share;
    memcpy(priors, fours, (size_t)move_count * sizeof(float));
}
